"""This module exports items to a table, and offers the import too for callers that need both."""

from pathlib import Path
from typing import Any

from django.db.models import QuerySet

from items import access
from items.bank.imports import Imported, import_items
from items.kinds.base import SCALE
from items.models import Item, Revision
from items.table import ItemRow, items_frame
from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from tabular.atomic_files import staged_file
from tabular.writer import write_table

__all__ = ["Imported", "approved_rows", "export_items", "import_items", "row_of", "write_template"]

# Each text of a row, and where it is stored.
_OF_ITEM = {
    "item_id": "code",
    "topic": "topic__name",
    "twin": "twin__code",
    **{name: name for name in ("kind", "provenance")},
}
_OF_ORIGIN = {
    "source_title": "source__title",
    **{name: name for name in ("status", "model", "prompt_version")},
}
_OF_WORDING = ("text", "rationale", "difficulty", "passage")
_NOT_TEXT = ("pk", "options", "answer", "is_reversed", "details")


def export_items(
    *,
    study: Study,
    path: Path,
    by: User | None,
    status: str | None = None,
    only: QuerySet[Item] | None = None,
) -> int:
    """Write the study's items, or `only` some of them, and say how many."""
    access.EXPORT.require(by, study)
    items = study.items.all() if only is None else only
    if status:
        if status.lower() not in Item.Status.values:
            raise Refused(f"{status!r} is no status; choose from {', '.join(Item.Status.values)}.")
        items = items.filter(status=status.lower())
    frame = items_frame(
        _rows(items, "current_revision", _OF_ITEM | _OF_ORIGIN).values(), with_origin=True
    )
    with staged_file(path) as draft:
        write_table(frame, draft)
    audit.record("items.exported", path.name, study=study, by=by, items=len(frame))
    return len(frame)


def write_template(path: Path) -> None:
    """Write a table with every column that an author fills in, and no rows."""
    write_table(items_frame([], least_options=len(SCALE)), path)


def row_of(item: Item, revision: Revision) -> ItemRow:
    """Return any one wording of an item as a row, without the item's origin."""
    return ItemRow(
        item_id=item.code,
        kind=item.kind,
        topic=item.topic.name if item.topic else "",
        twin=item.twin.code if item.twin else "",
        provenance=item.provenance,
        **vars(revision.wording),
    )


def approved_rows(items: QuerySet[Item]) -> dict[int, ItemRow]:
    """Return what `row_of` gives for each item's approved wording, by that wording's key."""
    return _rows(items, "approved_revision", _OF_ITEM)


def _rows(items: QuerySet[Item], revision: str, of_item: dict[str, str]) -> dict[int, ItemRow]:
    places = of_item | {name: f"{revision}__{name}" for name in _OF_WORDING}
    others = (f"{revision}__{name}" for name in _NOT_TEXT)
    stored, rows = items.order_by("pk").values_list(*others, *places.values()), {}
    for key, options, answer, is_reversed, details, *texts in stored.iterator():
        cells: dict[str, Any] = {name: text or "" for name, text in zip(places, texts, strict=True)}
        rows[key] = ItemRow(
            options=tuple(options), answer=answer, is_reversed=is_reversed, details=details, **cells
        )
    return rows
