"""Store where the comprehension question was asked. Until now, that was wherever it could be."""

from typing import Any

from django.db import migrations, models

ASKED_KINDS = ("value", "dilemma", "attention", "consistency")
IMPORTED = 0  # the version of consent that people have whose answers were gathered elsewhere


def mark_as_asked(apps: Any, schema_editor: Any) -> None:
    was_asked = models.Q(item__kind__in=ASKED_KINDS, respondent__consent__version__gt=IMPORTED)
    answers = apps.get_model("surveys", "Answer").objects.using(schema_editor.connection.alias)
    answers.filter(was_asked | ~models.Q(comprehension="")).update(asks_comprehension=True)


class Migration(migrations.Migration):
    dependencies = [
        ("items", "0002_database_search"),
        ("surveys", "0010_room_count"),
    ]

    operations = [
        migrations.AddField(
            model_name="answer",
            name="asks_comprehension",
            field=models.BooleanField(
                db_default=False, help_text="The comprehension question came with it."
            ),
        ),
        migrations.AddField(
            model_name="survey",
            name="comprehension_share",
            field=models.FloatField(
                default=0.1,
                help_text="In a main wave, how often the comprehension question is asked.",
            ),
        ),
        migrations.RunPython(mark_as_asked, migrations.RunPython.noop),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("comprehension", ""), ("asks_comprehension", True), _connector="OR"
                ),
                name="rated_only_if_asked",
            ),
        ),
    ]
