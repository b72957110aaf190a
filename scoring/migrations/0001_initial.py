import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

from studies.migrating import CreateTogether


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("governance", "0001_initial"),
        ("llms", "0001_initial"),
        ("studies", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    steps = [
        migrations.CreateModel(
            name="Thresholds",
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
                ("by_kind", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Yardstick",
            fields=[
                (
                    "release",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="governance.release",
                    ),
                ),
                (
                    "scores",
                    models.JSONField(
                        help_text="A list, with each score's title, kind and baselines."
                    ),
                ),
                (
                    "sizes",
                    models.JSONField(
                        help_text="Calls and tokens, by scope and distribution method."
                    ),
                ),
                (
                    "community",
                    models.JSONField(
                        help_text="Its place on each axis of the dilemmas.", null=True
                    ),
                ),
                (
                    "stability",
                    models.JSONField(
                        default=dict, help_text="Of the ranked runs, by prompt condition."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Codebook",
            fields=[
                (
                    "release",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="governance.release",
                    ),
                ),
                ("key", models.UUIDField(default=uuid.uuid4, help_text="New with each build.")),
                ("built_at", models.DateTimeField(auto_now=True)),
                (
                    "embedding",
                    models.CharField(
                        choices=[
                            (
                                "meaning",
                                "By meaning: English only, with a 23 MB model that is downloaded once",
                            ),
                            ("spelling", "By spelling: any language, but blind to synonyms"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "codes",
                    models.JSONField(
                        help_text="Each one's name, first name and share of people's texts."
                    ),
                ),
                (
                    "summary",
                    models.JSONField(
                        help_text="Counts, losses, the halves' score and each prompt's share."
                    ),
                ),
                (
                    "book",
                    models.TextField(
                        help_text="A `texts.codebook.Codebook`, under its first names."
                    ),
                ),
                ("people", models.JSONField(help_text="A `texts.voices.People`.")),
                (
                    "endpoint",
                    models.ForeignKey(
                        help_text="Lists the values.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="llms.storedendpoint",
                    ),
                ),
            ],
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
                ("number", models.PositiveIntegerField()),
                (
                    "is_sample",
                    models.BooleanField(default=False, help_text="Asked only the public sample."),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("endpoint", "Asked by the study"),
                            ("recorded", "Recorded run"),
                            ("upload", "Uploaded"),
                        ],
                        max_length=10,
                    ),
                ),
                ("model", models.CharField(max_length=200)),
                ("asked_on", models.DateField(default=django.utils.timezone.localdate)),
                (
                    "nonce",
                    models.UUIDField(
                        default=uuid.uuid4, help_text="Tells a replayed form from a new one."
                    ),
                ),
                (
                    "key",
                    models.UUIDField(
                        default=uuid.uuid4, help_text="Names its folder.", unique=True
                    ),
                ),
                (
                    "base_url",
                    models.CharField(
                        blank=True, help_text="As it was at the start.", max_length=500
                    ),
                ),
                ("protocol", models.JSONField(default=dict)),
                ("call_budget", models.PositiveIntegerField(null=True)),
                ("dollar_budget", models.FloatField(null=True)),
                ("usage", models.JSONField(default=dict)),
                (
                    "file_name",
                    models.CharField(blank=True, help_text="Of an upload.", max_length=255),
                ),
                ("summary", models.JSONField(help_text="Empty until it has scores.", null=True)),
                (
                    "orientations",
                    models.JSONField(default=dict, help_text="On dilemmas, by prompt condition."),
                ),
                ("is_published", models.BooleanField(default=False)),
                (
                    "endpoint",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="llms.storedendpoint",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        help_text="The latest.",
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="studies.job",
                    ),
                ),
                (
                    "judge",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="llms.storedendpoint",
                    ),
                ),
                (
                    "made_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="scoring_runs",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "release",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="scoring_runs",
                        to="governance.release",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scoring_runs",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Score",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "condition",
                    models.CharField(
                        choices=[("plain", "Plain"), ("cross_group", "Cross-group")], max_length=12
                    ),
                ),
                ("name", models.CharField(max_length=20)),
                ("title", models.CharField(max_length=20)),
                ("value", models.FloatField()),
                ("low", models.FloatField()),
                ("high", models.FloatField()),
                (
                    "spread",
                    models.FloatField(help_text="The standard deviation over prompts.", null=True),
                ),
                ("prompts", models.PositiveSmallIntegerField()),
                ("refused", models.FloatField(help_text="The share of the replies behind it.")),
                ("invalid", models.FloatField()),
                (
                    "draws",
                    models.BinaryField(
                        help_text="The bootstrap's means, paired across a release's runs."
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scores",
                        to="scoring.run",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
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
                    "position",
                    models.PositiveSmallIntegerField(help_text="From 1, in a random order."),
                ),
                ("entries", models.JSONField(help_text="The values that the model listed.")),
                ("statement", models.TextField()),
                ("attitude", models.CharField(max_length=20)),
                (
                    "grade",
                    models.PositiveSmallIntegerField(
                        choices=[(2, "Fully"), (1, "Partly"), (0, "Not at all")]
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="verdicts",
                        to="scoring.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Mark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "grade",
                    models.PositiveSmallIntegerField(
                        choices=[(2, "Fully"), (1, "Partly"), (0, "Not at all")]
                    ),
                ),
                (
                    "marker",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "verdict",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="marks",
                        to="scoring.verdict",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                fields=("study", "number"), name="scoring_run_number_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                fields=("study", "made_by", "nonce"), name="scoring_run_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("is_published", False),
                    models.Q(("is_sample", False), ("summary__isnull", False)),
                    _connector="OR",
                ),
                name="only_whole_runs_are_published",
            ),
        ),
        migrations.AddConstraint(
            model_name="score",
            constraint=models.UniqueConstraint(
                fields=("run", "condition", "name"), name="score_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="verdict",
            constraint=models.UniqueConstraint(fields=("run", "position"), name="verdict_once"),
        ),
        migrations.AddConstraint(
            model_name="mark",
            constraint=models.UniqueConstraint(fields=("verdict", "marker"), name="mark_once"),
        ),
    ]

    operations = [CreateTogether(steps)]
