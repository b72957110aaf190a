from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def number_strata(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Number the strata of earlier draws as far as their probabilities tell them apart."""
    for draw in apps.get_model("surveys", "Draw").objects.all():
        if len(draw.strata) == 1:
            continue
        for number, stratum in enumerate(draw.strata, start=1):
            for model in ("Ticket", "Respondent"):
                apps.get_model("surveys", model).objects.filter(
                    link_id=draw.link_id,
                    probability=stratum["drawn"] / stratum["people"],
                    design_stratum=None,
                ).update(design_stratum=number)


class Migration(migrations.Migration):
    dependencies = [("surveys", "0012_imported_design")]

    operations = [
        migrations.AddField(
            model_name="ticket",
            name="design_stratum",
            field=models.PositiveIntegerField(
                help_text="A number for its stratum, within its draw.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="respondent",
            name="design_stratum",
            field=models.PositiveIntegerField(
                help_text="A number for their stratum, within their draw or import.", null=True
            ),
        ),
        migrations.RunPython(number_strata, migrations.RunPython.noop),
    ]
