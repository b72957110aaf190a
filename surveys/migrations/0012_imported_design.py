"""Keep the base weight, stratum and cluster of people who are imported with them."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("surveys", "0011_comprehension_where_asked"),
    ]

    operations = [
        migrations.AddField(
            model_name="respondent",
            name="base_weight",
            field=models.FloatField(help_text="As in their file, if imported with one.", null=True),
        ),
        migrations.AddField(
            model_name="respondent",
            name="design_cluster",
            field=models.PositiveIntegerField(
                help_text="A number for their cluster, within their import.", null=True
            ),
        ),
        migrations.AddField(
            model_name="respondent",
            name="design_stratum",
            field=models.PositiveIntegerField(
                help_text="A number for their stratum, within their import.", null=True
            ),
        ),
    ]
