import tomllib
from pathlib import Path

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def add_keys(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Copy each translation of a page's phrase to that phrase's key.

    The row without a key stays, since a study's own text, such as a level "Yes", may use it too.
    """
    english = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    Phrase = apps.get_model("surveys", "Phrase")
    phrases = Phrase.objects.using(schema_editor.connection.alias)
    phrases.bulk_create(
        Phrase(study_id=old.study_id, language=old.language, key=key, original=text, text=old.text)
        for old in phrases.filter(original__in=english.values())
        for key, text in english.items()
        if text == old.original
    )


def remove_keys(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    phrases = apps.get_model("surveys", "Phrase").objects.using(schema_editor.connection.alias)
    phrases.exclude(key="").delete()


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0004_countdown"),
        ("surveys", "0006_snapshot_by_plan"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="phrase",
            name="phrase_once",
        ),
        migrations.AddField(
            model_name="phrase",
            name="key",
            field=models.CharField(blank=True, default="", max_length=60),
        ),
        migrations.AddConstraint(
            model_name="phrase",
            constraint=models.UniqueConstraint(
                condition=models.Q(("key", "")),
                fields=("study", "language", "original"),
                name="own_text_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="phrase",
            constraint=models.UniqueConstraint(
                condition=models.Q(("key", ""), _negated=True),
                fields=("study", "language", "key"),
                name="page_phrase_once",
            ),
        ),
        migrations.RunPython(add_keys, remove_keys),
    ]
