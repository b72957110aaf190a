import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import studies.keys
import surveys.assignment.models
import surveys.keys
from studies.migrating import CreateTogether


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("items", "0001_initial"),
        ("studies", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    steps = [
        migrations.CreateModel(
            name="AdoptedPlan",
            fields=[
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="studies.study",
                    ),
                ),
                ("entered", models.JSONField(help_text="The planner's fields.")),
                (
                    "quotas",
                    models.JSONField(
                        help_text="Pairs of a level's key and the quota that it was given."
                    ),
                ),
                ("respondents", models.PositiveIntegerField()),
                ("adopted_on", models.DateField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name="Block",
            fields=[
                (
                    "id",
                    studies.keys.RandomKeyField(
                        default=studies.keys.random_key, primary_key=True, serialize=False
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "weight",
                    models.FloatField(
                        default=1, help_text="What its answers add to tallies; 0 in a pilot."
                    ),
                ),
                ("is_finished", models.BooleanField(default=False)),
                (
                    "seconds",
                    models.PositiveIntegerField(
                        help_text="If it was done in one sitting.", null=True
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FlagSummary",
            fields=[
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="studies.study",
                    ),
                ),
                ("made_on", models.DateField()),
                (
                    "finishers",
                    models.PositiveIntegerField(
                        help_text="People with a finished block. Not shown."
                    ),
                ),
                (
                    "basis",
                    models.JSONField(help_text="The rules and checks that it was counted under."),
                ),
                ("has_simulated", models.BooleanField()),
                (
                    "samples",
                    models.JSONField(help_text="Rounded counts, for main waves and for pilots."),
                ),
                ("checks", models.JSONField(help_text="Rounded counts, by check.")),
            ],
        ),
        migrations.CreateModel(
            name="QualityRules",
            fields=[
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="studies.study",
                    ),
                ),
                ("rules", models.JSONField(help_text="The fields of `Rules`.")),
            ],
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="studies.study",
                    ),
                ),
                ("made_on", models.DateField()),
                (
                    "entered",
                    models.JSONField(
                        help_text="People by link, to tell when ten more came. Not shown."
                    ),
                ),
                (
                    "basis",
                    models.JSONField(
                        help_text="The rules, checks and excluded links that it went by."
                    ),
                ),
                ("has_simulated", models.BooleanField()),
                ("people", models.PositiveIntegerField()),
                ("cells", models.JSONField(help_text="By stratum name and level label.")),
                ("sizes", models.JSONField(help_text="Effective sizes by revision, rounded down.")),
                (
                    "gains",
                    models.JSONField(
                        help_text="The effective size that a block adds, by kind of item."
                    ),
                ),
                (
                    "flags",
                    models.JSONField(
                        help_text="Flagged people by stratum; it moves less often.", null=True
                    ),
                ),
                (
                    "flag_totals",
                    models.JSONField(
                        default=list, help_text="Of each such table so far. Not shown."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Survey",
            fields=[
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="studies.study",
                    ),
                ),
                ("block_size", models.PositiveSmallIntegerField(default=10)),
                (
                    "check_rate",
                    models.FloatField(
                        default=0.1, help_text="The share of questions that are checks."
                    ),
                ),
                (
                    "wanted_size",
                    models.PositiveIntegerField(
                        default=219,
                        help_text="The effective number of answers wanted for each item.",
                    ),
                ),
                (
                    "screener",
                    models.JSONField(default=list, help_text="Questions that all need a yes."),
                ),
                (
                    "salt",
                    models.CharField(default=surveys.keys.new_salt, editable=False, max_length=64),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Consent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("text", models.TextField()),
                ("translations", models.JSONField(default=dict, help_text="The text by language.")),
                (
                    "asks_again",
                    models.BooleanField(
                        default=False,
                        help_text="People who agreed to an earlier version must agree to this one.",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="consents",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "get_latest_by": "version",
            },
        ),
        migrations.CreateModel(
            name="EthicsApproval",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("board", models.CharField(max_length=200)),
                ("reference", models.CharField(max_length=100)),
                ("approved_on", models.DateField()),
                ("expires_on", models.DateField(blank=True, null=True)),
                (
                    "recorded_by",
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
                        related_name="ethics_approvals",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Lease",
            fields=[
                (
                    "id",
                    studies.keys.RandomKeyField(
                        default=studies.keys.random_key, primary_key=True, serialize=False
                    ),
                ),
                ("expires_at", models.DateTimeField(db_index=True)),
                (
                    "is_first",
                    models.BooleanField(help_text="It began when the block was handed out."),
                ),
                (
                    "block",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, to="surveys.block"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(unique=True)),
                ("name", models.CharField(blank=True, max_length=100)),
                ("is_paused", models.BooleanField(default=False)),
                (
                    "cap",
                    models.PositiveIntegerField(
                        help_text="The most people who may join by it.", null=True
                    ),
                ),
                ("needs_ticket", models.BooleanField(default=False)),
                (
                    "is_shared",
                    models.BooleanField(
                        default=False, help_text="For a device that people pass on."
                    ),
                ),
                (
                    "exclusion",
                    models.TextField(blank=True, help_text="Why its respondents are left out."),
                ),
                (
                    "mean_base_weight",
                    models.FloatField(default=1, help_text="Over the tickets issued for it."),
                ),
                (
                    "event",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="links",
                        to="studies.event",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Draw",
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
                        help_text="The form's, so that it issues one set.", unique=True
                    ),
                ),
                ("seed", models.PositiveIntegerField()),
                ("id_columns", models.JSONField()),
                ("columns", models.JSONField(help_text="Those that make the strata.")),
                (
                    "fingerprint",
                    models.CharField(help_text="One hash of the whole frame.", max_length=64),
                ),
                (
                    "strata",
                    models.JSONField(help_text="For each: label, people, factor, exact and drawn."),
                ),
                ("drawn_on", models.DateField(auto_now_add=True)),
                ("is_void", models.BooleanField(default=False)),
                (
                    "drawn_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "link",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="draw",
                        to="surveys.link",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CodeSet",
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
                        help_text="The form's, so that it issues one set.", unique=True
                    ),
                ),
                ("size", models.PositiveIntegerField()),
                ("issued_on", models.DateField(auto_now_add=True)),
                ("is_void", models.BooleanField(default=False)),
                (
                    "issued_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "link",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="code_sets",
                        to="surveys.link",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Phrase",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("language", models.CharField(max_length=12)),
                ("original", models.TextField()),
                ("text", models.TextField()),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="phrases",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PosterText",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("language", models.CharField(max_length=12)),
                (
                    "headline",
                    models.CharField(blank=True, help_text="Blank leaves it off.", max_length=60),
                ),
                ("text", models.CharField(blank=True, max_length=240)),
                ("instruction", models.CharField(blank=True, max_length=100)),
                (
                    "link",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="poster_texts",
                        to="surveys.link",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Respondent",
            fields=[
                (
                    "id",
                    studies.keys.RandomKeyField(
                        help_text="A keyed hash of the browser's secret.",
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("joined_on", models.DateField(auto_now_add=True)),
                (
                    "demographics",
                    models.JSONField(
                        help_text="A level's label by stratum name; empty until they were asked.",
                        null=True,
                    ),
                ),
                (
                    "probability",
                    models.FloatField(help_text="Of selection, if drawn from a frame.", null=True),
                ),
                (
                    "place",
                    models.CharField(
                        choices=[
                            ("none", "None"),
                            ("reserved", "Reserved"),
                            ("held", "Held"),
                            ("over_quota", "Over Quota"),
                        ],
                        default="none",
                        max_length=10,
                    ),
                ),
                ("simulated", models.BooleanField(default=False)),
                (
                    "consent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="surveys.consent",
                    ),
                ),
                (
                    "link",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="respondents",
                        to="surveys.link",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="respondents",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="block",
            name="respondent",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="blocks",
                to="surveys.respondent",
            ),
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "id",
                    studies.keys.RandomKeyField(
                        default=studies.keys.random_key, primary_key=True, serialize=False
                    ),
                ),
                ("position", models.PositiveSmallIntegerField()),
                ("language", models.CharField(max_length=12)),
                (
                    "part",
                    models.PositiveSmallIntegerField(
                        default=1, help_text="Which of a story's two tasks."
                    ),
                ),
                (
                    "repeat",
                    models.PositiveIntegerField(
                        default=0, help_text="Only attention checks come again."
                    ),
                ),
                ("order", models.JSONField(help_text="The options' numbers in the order shown.")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("answered", "Answered"),
                            ("skipped", "Skipped"),
                            ("cannot_answer", "Cannot"),
                        ],
                        default="pending",
                        max_length=16,
                    ),
                ),
                (
                    "value",
                    models.JSONField(
                        help_text="An option's number, a list of them, or a text.", null=True
                    ),
                ),
                (
                    "comprehension",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("clearly", "Clearly"),
                            ("roughly", "Roughly"),
                            ("cannot", "Cannot"),
                        ],
                        max_length=8,
                    ),
                ),
                (
                    "milliseconds",
                    models.PositiveIntegerField(help_text="On screen, by the phone.", null=True),
                ),
                (
                    "turn",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="Counts changes in the block, so that a late retry undoes none.",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="answers",
                        to="items.item",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="items.revision",
                    ),
                ),
                (
                    "translation",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="items.translation",
                    ),
                ),
                (
                    "block",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="surveys.block",
                    ),
                ),
                (
                    "respondent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="surveys.respondent",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Stratum",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.SlugField(help_text="Its column in exports.")),
                ("question", models.TextField()),
                ("position", models.PositiveSmallIntegerField()),
                ("source", models.TextField(blank=True, help_text="Where its targets come from.")),
                (
                    "caveat",
                    models.TextField(
                        blank=True, help_text="Why the targets are a proxy, if they are."
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="strata",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="Level",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("label", models.TextField()),
                ("position", models.PositiveSmallIntegerField()),
                (
                    "target",
                    models.FloatField(
                        help_text="Its share of the population. Without one it keeps its sample share.",
                        null=True,
                    ),
                ),
                (
                    "quota",
                    models.PositiveIntegerField(
                        help_text="How many respondents are wanted.", null=True
                    ),
                ),
                (
                    "is_hard",
                    models.BooleanField(default=False, help_text="Turn people away at the quota."),
                ),
                (
                    "taken",
                    models.PositiveIntegerField(default=0, help_text="Places held or reserved."),
                ),
                (
                    "stratum",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="levels",
                        to="surveys.stratum",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "revision",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="items.revision",
                    ),
                ),
                ("kind", models.CharField(max_length=20)),
                (
                    "is_live",
                    models.BooleanField(
                        help_text="It is the wording of an item that is approved now."
                    ),
                ),
                ("weights", models.FloatField(default=0)),
                ("squares", models.FloatField(default=0)),
                (
                    "size",
                    models.FloatField(
                        default=0, help_text="The effective size: weights² / squares."
                    ),
                ),
                (
                    "turn",
                    models.FloatField(
                        default=surveys.assignment.models.first_turn,
                        help_text="Breaks ties. It grows at random with each handing out.",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="items.item",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tallies",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Ticket",
            fields=[
                (
                    "id",
                    studies.keys.RandomKeyField(
                        help_text="A keyed hash of the code.", primary_key=True, serialize=False
                    ),
                ),
                (
                    "probability",
                    models.FloatField(help_text="Of selection, if drawn from a frame.", null=True),
                ),
                (
                    "link",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tickets",
                        to="surveys.link",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tombstone",
            fields=[
                (
                    "id",
                    studies.keys.RandomKeyField(
                        help_text="The respondent's.", primary_key=True, serialize=False
                    ),
                ),
                ("finished_blocks", models.PositiveIntegerField()),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tombstones",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Wave",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("is_pilot", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("ready", "Not opened yet"),
                            ("open", "Open"),
                            ("paused", "Paused"),
                            ("closed", "Closed"),
                        ],
                        default="ready",
                        max_length=10,
                    ),
                ),
                ("approved_until", models.DateField(null=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="waves",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="link",
            name="wave",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="links", to="surveys.wave"
            ),
        ),
        migrations.AddField(
            model_name="block",
            name="wave",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="blocks",
                to="surveys.wave",
            ),
        ),
        migrations.AddConstraint(
            model_name="consent",
            constraint=models.UniqueConstraint(fields=("study", "version"), name="consent_once"),
        ),
        migrations.AddConstraint(
            model_name="phrase",
            constraint=models.UniqueConstraint(
                fields=("study", "language", "original"), name="phrase_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="postertext",
            constraint=models.UniqueConstraint(fields=("link", "language"), name="poster_once"),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(
                fields=("respondent", "item", "part", "repeat"), name="answer_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("status", "answered"), _negated=True),
                    ("value__isnull", False),
                    _connector="OR",
                ),
                name="answered_has_value",
            ),
        ),
        migrations.AddConstraint(
            model_name="stratum",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="stratum_once"),
        ),
        migrations.AddConstraint(
            model_name="level",
            constraint=models.UniqueConstraint(fields=("stratum", "label"), name="level_once"),
        ),
        migrations.AddIndex(
            model_name="tally",
            index=models.Index(
                condition=models.Q(("is_live", True)),
                fields=["study", "kind", "size", "turn"],
                name="least_covered",
            ),
        ),
        migrations.AddConstraint(
            model_name="ticket",
            constraint=models.CheckConstraint(
                condition=models.Q(("probability__gt", 0), ("probability__lte", 1)),
                name="is_probability",
            ),
        ),
        migrations.AddConstraint(
            model_name="wave",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="wave_once"),
        ),
        migrations.AddConstraint(
            model_name="block",
            constraint=models.UniqueConstraint(
                fields=("respondent", "number"), name="block_number_once"
            ),
        ),
        migrations.AddIndex(
            model_name="block",
            index=models.Index(
                condition=models.Q(("is_finished", False)),
                fields=["respondent"],
                name="block_unfinished",
            ),
        ),
    ]

    operations = [CreateTogether(steps)]
