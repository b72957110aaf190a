from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0002_key_print"),
    ]

    operations = [
        migrations.AddField(
            model_name="study",
            name="time_zone",
            field=models.CharField(default="UTC", help_text="Its days end there.", max_length=64),
        ),
    ]
