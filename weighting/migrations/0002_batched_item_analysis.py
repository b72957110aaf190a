import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0004_countdown"),
        ("weighting", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="ShownCounts",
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
                (
                    "counts",
                    models.JSONField(
                        help_text="The fields of `batches.History`. No page shows them."
                    ),
                ),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="analysis",
            name="analysis_once",
        ),
        migrations.AddField(
            model_name="analysis",
            name="detail",
            field=models.CharField(
                choices=[
                    ("exact", "As last measured, for researchers"),
                    ("batched", "Each figure as of its latest ten people, for other staff"),
                    ("rounded", "What is left of the batched one once the answers are deleted"),
                ],
                default="batched",
                max_length=7,
            ),
        ),
        migrations.AlterField(
            model_name="analysis",
            name="job",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="studies.job"
            ),
        ),
        migrations.AddConstraint(
            model_name="analysis",
            constraint=models.UniqueConstraint(
                fields=("study", "wave", "detail", "is_ready"), name="analysis_once"
            ),
        ),
        migrations.AddField(
            model_name="showncounts",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="analysis_histories",
                to="studies.study",
            ),
        ),
        migrations.AddConstraint(
            model_name="showncounts",
            constraint=models.UniqueConstraint(fields=("study", "wave"), name="shown_counts_once"),
        ),
    ]
