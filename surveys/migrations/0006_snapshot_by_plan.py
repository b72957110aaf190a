from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("surveys", "0005_assumed_shares_and_pilot"),
    ]

    operations = [
        migrations.AddField(
            model_name="snapshot",
            name="answers",
            field=models.JSONField(default=dict, help_text="Of items with a key, rounded down."),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="under_ten",
            field=models.JSONField(default=dict, help_text="Hidden levels that may be called so."),
        ),
    ]
