import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

from studies.migrating import CreateTogether


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("llms", "0001_initial"),
        ("studies", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    steps = [
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.TextField(help_text="The item_id in every file.")),
                ("kind", models.CharField(max_length=20)),
                ("provenance", models.TextField(blank=True)),
                (
                    "model",
                    models.TextField(
                        blank=True, help_text="The model that drafted the first revision."
                    ),
                ),
                ("prompt_version", models.TextField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("returned", "Sent back"),
                            ("reviewed", "Approved once"),
                            ("confirming", "To confirm"),
                            ("disputed", "With the lead"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                        ],
                        default="draft",
                        max_length=20,
                    ),
                ),
                ("has_expert", models.BooleanField(default=False)),
                (
                    "lane",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (0, "Nobody"),
                            (1, "Assignee"),
                            (2, "Expert"),
                            (3, "Second Editor"),
                            (4, "Any Editor"),
                        ],
                        default=4,
                    ),
                ),
                (
                    "is_held",
                    models.BooleanField(
                        default=False, help_text="Its topic has enough items without it."
                    ),
                ),
                (
                    "rank",
                    models.PositiveSmallIntegerField(
                        default=0,
                        help_text="Its place among its source's drafts. Low ranks are reviewed first.",
                    ),
                ),
                (
                    "assignee",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "first_editor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "second_editor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="studies.study",
                    ),
                ),
                (
                    "twin",
                    models.ForeignKey(
                        help_text="What it rewords.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rewordings",
                        to="items.item",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("text", models.TextField()),
                ("options", models.JSONField()),
                (
                    "answer",
                    models.PositiveSmallIntegerField(
                        help_text="The key, counted from 1.", null=True
                    ),
                ),
                ("rationale", models.TextField(blank=True)),
                ("difficulty", models.CharField(blank=True, max_length=10)),
                (
                    "passage",
                    models.TextField(
                        blank=True, help_text="The source's words that support the item."
                    ),
                ),
                (
                    "misquotes",
                    models.BooleanField(default=False, help_text="The source has no such passage."),
                ),
                (
                    "is_reversed",
                    models.BooleanField(
                        default=False, help_text="It says the opposite of its twin."
                    ),
                ),
                (
                    "details",
                    models.JSONField(default=dict, help_text="What only its kind has, by name."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="items.item",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Backlog",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("first", models.BigIntegerField()),
                ("last", models.BigIntegerField()),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GridSetting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("layout", models.JSONField()),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Translation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("language", models.CharField(max_length=12)),
                ("number", models.PositiveIntegerField(default=1)),
                ("text", models.TextField()),
                ("options", models.JSONField(help_text="In the original's order.")),
                (
                    "is_imported",
                    models.BooleanField(
                        default=False, help_text="Its author took it from a table."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="translations",
                        to="items.revision",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("as_expert", models.BooleanField()),
                (
                    "decision",
                    models.CharField(
                        choices=[
                            ("approve", "Approved"),
                            ("reject", "Rejected"),
                            ("send_back", "Sent back"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "round",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (1, "first round"),
                            (2, "second round"),
                            (3, "confirmation"),
                            (4, "outside the rounds"),
                        ]
                    ),
                ),
                (
                    "edited",
                    models.BooleanField(
                        default=False, help_text="They reworded it as they approved."
                    ),
                ),
                (
                    "faults",
                    models.JSONField(
                        default=list, help_text="The checklist's lines that it failed."
                    ),
                ),
                ("comment", models.TextField(blank=True)),
                (
                    "seconds",
                    models.PositiveIntegerField(
                        help_text="How long it was on their screen.", null=True
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True, db_index=True)),
                (
                    "editor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reviews",
                        to="items.revision",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Pair",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("likeness", models.FloatField(help_text="The cosine of their vectors.")),
                (
                    "kept_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="similar_pairs",
                        to="studies.study",
                    ),
                ),
                (
                    "earlier",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="items.revision",
                    ),
                ),
                (
                    "later",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="items.revision",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="item",
            name="approved_revision",
            field=models.ForeignKey(
                help_text="The latest wording to pass both rounds: the one whose answers count.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="items.revision",
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="current_revision",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="items.revision",
            ),
        ),
        migrations.CreateModel(
            name="Comparison",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model", models.TextField()),
                ("persona", models.TextField(help_text="The study's, when the model was asked.")),
                ("plain", models.JSONField(help_text="A Tally.")),
                ("member", models.JSONField(help_text="A Tally.")),
                ("size", models.FloatField(help_text="Of the shift, from 0 to 1.", null=True)),
                ("is_simulated", models.BooleanField(default=False)),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="comparisons",
                        to="items.revision",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Comment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="comments",
                        to="items.revision",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "nonce",
                    models.UUIDField(
                        help_text="Of the form that started it.", null=True, unique=True
                    ),
                ),
                ("description", models.TextField()),
                ("model", models.TextField()),
                ("dollar_budget", models.FloatField(null=True)),
                ("token_budget", models.PositiveBigIntegerField(null=True)),
                ("calls", models.PositiveIntegerField(default=0)),
                ("tokens", models.PositiveBigIntegerField(default=0)),
                ("dollars", models.FloatField(default=0)),
                ("reserved_tokens", models.PositiveBigIntegerField(default=0)),
                ("reserved_dollars", models.FloatField(default=0)),
                ("drafts", models.PositiveIntegerField(default=0)),
                ("misquotes", models.PositiveIntegerField(default=0)),
                (
                    "shortfall",
                    models.PositiveIntegerField(default=0, help_text="Drafts that it gave up on."),
                ),
                (
                    "faults",
                    models.JSONField(default=dict, help_text="How many there were of each fault."),
                ),
                (
                    "endpoint",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="llms.storedendpoint",
                    ),
                ),
                ("items", models.ManyToManyField(related_name="+", to="items.item")),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="studies.job",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="drafting_runs",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("seed", models.PositiveIntegerField()),
                ("size", models.PositiveIntegerField()),
                (
                    "kind",
                    models.CharField(
                        blank=True, help_text="Blank for items of any kind.", max_length=20
                    ),
                ),
                ("only_drafts", models.BooleanField(default=False)),
                ("is_closed", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("editors", models.ManyToManyField(related_name="+", to=settings.AUTH_USER_MODEL)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="samples",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Pick",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="items.revision",
                    ),
                ),
                (
                    "sample",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="picks",
                        to="items.sample",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Skip",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("until", models.DateTimeField()),
                (
                    "editor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="skips",
                        to="items.item",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.TextField()),
                ("text", models.TextField()),
                (
                    "digest",
                    models.CharField(
                        help_text="Of the text, so that it is stored once.", max_length=64
                    ),
                ),
                ("outlet", models.TextField(blank=True)),
                ("published_on", models.DateField(null=True)),
                ("url", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "added_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sources",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="item",
            name="source",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="items",
                to="items.source",
            ),
        ),
        migrations.CreateModel(
            name="Suggestion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField(help_text="What the phrase's spellings have in common.")),
                ("phrase", models.TextField()),
                ("score", models.FloatField()),
                ("example", models.TextField()),
                (
                    "source_ids",
                    models.JSONField(help_text="The sources that use it; first, the example's."),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("accepted", "Accepted"),
                            ("dismissed", "Dismissed"),
                        ],
                        default="open",
                        max_length=10,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="suggestions",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Topic",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                (
                    "pool",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("timely", "Timely"),
                            ("conflict", "Social conflict"),
                            ("knowledge", "Knowledge theme"),
                        ],
                        max_length=12,
                    ),
                ),
                ("category", models.TextField(blank=True)),
                (
                    "quota",
                    models.PositiveIntegerField(
                        help_text="How many approved items are wanted.", null=True
                    ),
                ),
                (
                    "fill",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "Open"), (1, "Enough in the second round"), (2, "Quota met")],
                        default=0,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="topics",
                        to="studies.study",
                    ),
                ),
                (
                    "vetted_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="source",
            name="topics",
            field=models.ManyToManyField(related_name="sources", to="items.topic"),
        ),
        migrations.AddField(
            model_name="item",
            name="topic",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="items",
                to="items.topic",
            ),
        ),
        migrations.CreateModel(
            name="Arrival",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("url", "Url"), ("file", "File"), ("table", "Table")], max_length=5
                    ),
                ),
                ("name", models.TextField(help_text="The URL, or the file's name.")),
                (
                    "digest",
                    models.CharField(
                        help_text="Of the URL, or of the file's bytes.", max_length=64
                    ),
                ),
                ("title", models.TextField(blank=True)),
                ("outlet", models.TextField(blank=True)),
                ("published_on", models.DateField(null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("failed", "Failed"),
                            ("added", "Added"),
                            ("known", "Already here"),
                        ],
                        default="waiting",
                        max_length=7,
                    ),
                ),
                (
                    "note",
                    models.TextField(blank=True, help_text="Why it failed, or what a table held."),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="arrivals",
                        to="studies.job",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="arrivals",
                        to="studies.study",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="arrivals",
                        to="items.source",
                    ),
                ),
                ("topics", models.ManyToManyField(related_name="arrivals", to="items.topic")),
            ],
        ),
        migrations.CreateModel(
            name="Unit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("subject", models.TextField(blank=True, default="")),
                ("kind", models.CharField(max_length=20)),
                ("part", models.PositiveIntegerField()),
                ("prompt_version", models.TextField()),
                ("model", models.TextField()),
                ("replies", models.PositiveIntegerField(default=0)),
                (
                    "failures",
                    models.PositiveIntegerField(default=0, help_text="Replies that fell short."),
                ),
                ("cut_short", models.PositiveIntegerField(default=0)),
                (
                    "drafts",
                    models.PositiveIntegerField(default=0, help_text="Or verdicts, for a check."),
                ),
                (
                    "texts",
                    models.JSONField(
                        default=list, help_text="What the model must not write again."
                    ),
                ),
                (
                    "asker",
                    models.ForeignKey(
                        help_text="Who awaits a reply for it.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="items.run",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="items.source",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="studies.study",
                    ),
                ),
                (
                    "topic",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="items.topic",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Vector",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "method",
                    models.CharField(
                        choices=[("meaning", "by meaning"), ("spelling", "by spelling")],
                        max_length=10,
                    ),
                ),
                (
                    "is_settled",
                    models.BooleanField(
                        default=False,
                        help_text="Every earlier wording that is like it has a pair with it.",
                    ),
                ),
                ("numbers", models.BinaryField(help_text="Little-endian 16-bit floats.")),
                (
                    "revision",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="vector",
                        to="items.revision",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="vectors",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Verdict",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "criterion",
                    models.CharField(
                        choices=[
                            ("present", "Every value is present"),
                            ("consistent", "Characters stay consistent"),
                            ("implicit", "No value is stated outright"),
                        ],
                        max_length=20,
                    ),
                ),
                ("model", models.TextField()),
                (
                    "number",
                    models.PositiveSmallIntegerField(
                        help_text="Which of the check’s runs it is, from 1."
                    ),
                ),
                ("prompt_version", models.TextField()),
                ("passes", models.BooleanField()),
                ("reason", models.TextField(blank=True)),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="verdicts",
                        to="items.revision",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Approval",
            fields=[
                (
                    "translation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="items.translation",
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "editor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Claim",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="items.item",
                    ),
                ),
                ("until", models.DateTimeField()),
                (
                    "editor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Posting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("term", models.BinaryField()),
                ("block", models.PositiveIntegerField()),
                ("skipped", models.PositiveSmallIntegerField()),
                ("bits", models.BinaryField()),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("study", "term", "block"), name="posting_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Rating",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("keep", "Keep as is"),
                            ("edit", "Needs an edit"),
                            ("reject", "Reject"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "editor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "pick",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ratings",
                        to="items.pick",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("pick", "editor"), name="rating_once")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="translation",
            constraint=models.UniqueConstraint(
                fields=("revision", "language", "number"), name="translation_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("item", "number"), name="revision_once"),
        ),
        migrations.AddConstraint(
            model_name="pair",
            constraint=models.UniqueConstraint(fields=("earlier", "later"), name="pair_once"),
        ),
        migrations.AddConstraint(
            model_name="comparison",
            constraint=models.UniqueConstraint(
                fields=("revision", "model"), name="comparison_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="sample",
            constraint=models.UniqueConstraint(
                fields=("study", "number"), name="sample_number_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="sample",
            constraint=models.UniqueConstraint(fields=("study", "seed"), name="sample_seed_once"),
        ),
        migrations.AddConstraint(
            model_name="pick",
            constraint=models.UniqueConstraint(fields=("sample", "position"), name="pick_once"),
        ),
        migrations.AddConstraint(
            model_name="skip",
            constraint=models.UniqueConstraint(fields=("item", "editor"), name="skip_once"),
        ),
        migrations.AddConstraint(
            model_name="suggestion",
            constraint=models.UniqueConstraint(fields=("study", "key"), name="suggestion_once"),
        ),
        migrations.AddConstraint(
            model_name="topic",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="topic_once"),
        ),
        migrations.AddConstraint(
            model_name="source",
            constraint=models.UniqueConstraint(fields=("study", "digest"), name="source_once"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                fields=["study", "status", "kind"], name="items_item_study_i_dd025e_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["topic", "status"], name="items_item_topic_i_cabd47_idx"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                fields=["study", "status", "id"], name="items_item_study_i_ff57e7_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                fields=["study", "is_held", "id"], name="items_item_study_i_a144e4_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                fields=["study", "status", "is_held", "id"], name="items_item_study_i_70ca56_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(
                condition=models.Q(("is_held", False)),
                fields=["study", "lane", "assignee", "first_editor", "rank", "id"],
                name="item_queue",
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(fields=("study", "code"), name="item_code_once"),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("status", "approved"), _negated=True),
                    models.Q(
                        ("approved_revision", models.F("current_revision")),
                        ("approved_revision__isnull", False),
                    ),
                    _connector="OR",
                ),
                name="approved_item_shows_approved_wording",
            ),
        ),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("status", "approved"), _negated=True),
                    models.Q(
                        ("first_editor__isnull", False),
                        ("second_editor__isnull", False),
                        models.Q(("first_editor", models.F("second_editor")), _negated=True),
                    ),
                    _connector="OR",
                ),
                name="approved_item_has_two_editors",
            ),
        ),
        migrations.AddConstraint(
            model_name="arrival",
            constraint=models.UniqueConstraint(
                fields=("study", "kind", "digest"), name="arrival_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="unit",
            constraint=models.UniqueConstraint(
                fields=("source", "topic", "kind", "part", "prompt_version", "model"),
                name="drafting_unit_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="unit",
            constraint=models.UniqueConstraint(
                fields=("study", "kind", "subject", "part", "prompt_version", "model"),
                name="drafting_subject_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="unit",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(
                        ("source__isnull", False), ("study__isnull", True), ("topic__isnull", False)
                    ),
                    models.Q(
                        ("source__isnull", True), ("study__isnull", False), ("topic__isnull", True)
                    ),
                    _connector="OR",
                ),
                name="drafting_unit_has_source_or_study",
            ),
        ),
        migrations.AddConstraint(
            model_name="verdict",
            constraint=models.UniqueConstraint(
                fields=("revision", "criterion", "model", "number"), name="story_verdict_once"
            ),
        ),
    ]

    operations = [CreateTogether(steps)]
