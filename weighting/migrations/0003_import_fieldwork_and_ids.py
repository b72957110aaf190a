from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("weighting", "0002_batched_item_analysis")]

    operations = [
        migrations.AddField(
            model_name="import",
            name="fielded_from",
            field=models.CharField(blank=True, help_text="ISO year, month or day.", max_length=10),
        ),
        migrations.AddField(
            model_name="import",
            name="fielded_to",
            field=models.CharField(blank=True, help_text="Empty where unknown.", max_length=10),
        ),
        migrations.AddField(
            model_name="import",
            name="knows_ids",
            field=models.BooleanField(
                default=False, help_text="Its keys follow from people's ids."
            ),
        ),
    ]
