import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0003_time_zone"),
    ]

    operations = [
        migrations.CreateModel(
            name="Countdown",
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
                ("counted_to", models.DateTimeField(help_text="It is at least this late.")),
                (
                    "reminded_at",
                    models.DateTimeField(
                        help_text="The count when leads were last told.", null=True
                    ),
                ),
            ],
        ),
    ]
