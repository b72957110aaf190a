from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def note_exits(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Keep each model's newest published run on a release, and mark those that were taken down."""
    runs = apps.get_model("scoring", "Run").objects.using(schema_editor.connection.alias)
    entries = apps.get_model("studies", "AuditEntry").objects.using(runs.db)
    taken_down = set(
        entries.filter(action="leaderboard.taken_down").values_list("study", "subject")
    )
    held = set()
    for run in runs.defer("summary", "orientations").order_by("-number"):
        place = run.release_id, run.model.casefold(), run.source == "upload" and run.made_by_id
        if run.is_published and place in held:
            runs.filter(pk=run.pk).update(is_published=False, exit="replaced")
        elif run.is_published:
            held.add(place)
        elif (run.study_id, f"Run {run.number}") in taken_down:
            runs.filter(pk=run.pk).update(exit="taken_down")


class Migration(migrations.Migration):
    dependencies = [("scoring", "0002_carried_runs_and_picks")]

    operations = [migrations.RunPython(note_exits, migrations.RunPython.noop)]
