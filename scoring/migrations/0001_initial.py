import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("governance", "0001_initial"),
        ("llms", "0001_initial"),
        ("studies", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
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
                (
                    "refused",
                    models.FloatField(help_text="The share of all replies under this condition."),
                ),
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
    ]
