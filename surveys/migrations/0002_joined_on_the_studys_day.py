import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("surveys", "0001_initial")]

    # The column stays as it is. SQLite would otherwise copy the whole table.
    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    model_name="respondent",
                    name="joined_on",
                    field=models.DateField(default=django.utils.timezone.localdate),
                )
            ]
        )
    ]
