import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

from studies.migrating import CreateTogether


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("items", "0001_initial"),
        ("studies", "0001_initial"),
        ("surveys", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    steps = [
        migrations.CreateModel(
            name="Analysis",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "wave",
                    models.CharField(
                        choices=[("main", "Main wave"), ("pilot", "Pilot")], max_length=5
                    ),
                ),
                ("made_on", models.DateField(auto_now_add=True)),
                (
                    "is_ready",
                    models.BooleanField(default=False, help_text="All its findings are written."),
                ),
                ("people", models.PositiveIntegerField()),
                ("is_simulated", models.BooleanField()),
                (
                    "why_unweighted",
                    models.TextField(blank=True, help_text="It may name a level with nobody."),
                ),
                ("matched_on", models.TextField(blank=True)),
                ("notes", models.JSONField(default=list)),
                (
                    "totals",
                    models.JSONField(
                        help_text="How many items there are, have any flag, and have each."
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="studies.job",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="item_analyses",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Export",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("building", "Building"),
                            ("ready", "Ready"),
                            ("withdrawn", "Deleted after a withdrawal"),
                            ("expired", "Expired"),
                            ("deleted", "Deleted"),
                        ],
                        default="building",
                        max_length=10,
                    ),
                ),
                (
                    "withdrawals",
                    models.PositiveIntegerField(
                        help_text="How many people had withdrawn before it."
                    ),
                ),
                ("summary", models.JSONField(default=dict)),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="studies.job",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exports",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Finding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("asked", models.PositiveIntegerField()),
                ("rated", models.PositiveIntegerField()),
                ("answers", models.PositiveIntegerField()),
                ("skipped", models.FloatField()),
                ("clearly", models.FloatField(null=True)),
                ("polarisation", models.FloatField(null=True)),
                ("right", models.FloatField(null=True)),
                ("discrimination", models.FloatField(null=True)),
                ("flag_count", models.PositiveSmallIntegerField()),
                (
                    "reasons",
                    models.JSONField(help_text="Sentences for editors, by the name of each flag."),
                ),
                ("evidence", models.JSONField()),
                (
                    "analysis",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="findings",
                        to="weighting.analysis",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="findings",
                        to="items.item",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="items.revision",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=80)),
                ("source", models.TextField(help_text="Who gathered the answers, when and how.")),
                ("consent", models.TextField(help_text="What the respondents agreed to.")),
                ("made_on", models.DateField(auto_now_add=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("storing", "Being stored"),
                            ("stored", "Stored"),
                            ("removing", "Being removed"),
                            ("removed", "Removed"),
                        ],
                        default="storing",
                        max_length=10,
                    ),
                ),
                ("digest", models.CharField(help_text="Of the respondents file.", max_length=64)),
                (
                    "fingerprint",
                    models.CharField(
                        help_text="Of all that was stored, in any order.", max_length=64
                    ),
                ),
                ("people", models.PositiveIntegerField()),
                ("simulated", models.PositiveIntegerField()),
                ("answers", models.PositiveIntegerField()),
                (
                    "reading",
                    models.JSONField(help_text="The preview, and what was left out.", null=True),
                ),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="studies.job",
                    ),
                ),
                (
                    "link",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="answer_import",
                        to="surveys.link",
                    ),
                ),
                (
                    "made_by",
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
                        related_name="answer_imports",
                        to="studies.study",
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
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("choices", models.JSONField(help_text="The fields of `choices.Choices`.")),
                (
                    "input_hash",
                    models.CharField(help_text="SHA-256 of the exported tables.", max_length=64),
                ),
                (
                    "exclusions",
                    models.JSONField(help_text="Counts by reason, of respondents and of answers."),
                ),
                ("summary", models.JSONField()),
                (
                    "withdrawals",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="How many people had withdrawn when its files were last checked.",
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="studies.job",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="weighting_runs",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="analysis",
            constraint=models.UniqueConstraint(
                fields=("study", "wave", "is_ready"), name="analysis_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="finding",
            constraint=models.UniqueConstraint(fields=("analysis", "item"), name="finding_once"),
        ),
        migrations.AddConstraint(
            model_name="import",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "removed"), _negated=True),
                fields=("study", "digest"),
                name="import_digest",
            ),
        ),
        migrations.AddConstraint(
            model_name="import",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "removed"), _negated=True),
                fields=("study", "fingerprint"),
                name="import_fingerprint",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="run_number_once"),
        ),
    ]

    operations = [CreateTogether(steps)]
