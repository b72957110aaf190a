"""Replace the bank's bitmaps with the database's own full-text search."""

from typing import Any

import django.db.models.deletion
from django.db import migrations, models

_ADD = "INSERT INTO items_search (rowid, terms) VALUES (new.item_id, new.terms);"
_REMOVE = (
    "INSERT INTO items_search (items_search, rowid, terms)"
    " VALUES ('delete', old.item_id, old.terms);"
)
# Neither engine is left to find the words: each only splits the terms at their spaces.
FULL_TEXT_INDEX = {
    "sqlite": [
        """CREATE VIRTUAL TABLE items_search USING fts5(
            terms, content=items_searchentry, content_rowid=item_id,
            tokenize="ascii tokenchars '_'", detail=none, columnsize=0
        )""",
        f"CREATE TRIGGER search_insert AFTER INSERT ON items_searchentry BEGIN {_ADD} END",
        f"CREATE TRIGGER search_delete AFTER DELETE ON items_searchentry BEGIN {_REMOVE} END",
        f"CREATE TRIGGER search_update AFTER UPDATE ON items_searchentry BEGIN {_REMOVE}{_ADD} END",
    ],
    "postgresql": [
        """ALTER TABLE items_searchentry ADD COLUMN lexemes tsvector
            GENERATED ALWAYS AS (array_to_tsvector(string_to_array(terms, ' '))) STORED""",
        "CREATE INDEX items_search ON items_searchentry USING gin (lexemes)",
    ],
}
# The bank works off its backlog before it shows or searches anything.
ALL_INTO_BACKLOG = """
    INSERT INTO items_backlog (study_id, "first", "last")
    SELECT study_id, MIN(id), MAX(id) FROM items_item GROUP BY study_id, id / 4096 ORDER BY 2
"""


def add_full_text_index(_: Any, schema_editor: Any) -> None:
    for statement in FULL_TEXT_INDEX[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [
        ("items", "0001_initial"),
    ]

    operations = [
        migrations.DeleteModel(name="Posting"),
        migrations.CreateModel(
            name="SearchEntry",
            fields=[
                (
                    "item",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="items.item",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="studies.study",
                    ),
                ),
                ("terms", models.TextField()),
                (
                    "model",
                    models.TextField(
                        blank=True, help_text="The start of the drafting model's name."
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["study", "model"], name="search_entry_models")]
            },
        ),
        migrations.RunPython(add_full_text_index, hints={"is_schema": True}),
        migrations.RunSQL(ALL_INTO_BACKLOG),
    ]
