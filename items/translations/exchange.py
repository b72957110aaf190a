"""Write a language's translations to a table for an outside translator, and read it back."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from django.db import transaction

from items import access
from items.kinds import KINDS
from items.models import Item, Revision
from items.translations import languages, progress
from items.translations.models import Translation
from items.translations.screen import scale_for
from items.translations.services import Words
from items.wording import MAX_OPTIONS
from studies import audit
from studies.models import Study, User
from tabular.errors import InputError
from tabular.label_match import fold
from tabular.messages import quoted
from tabular.reader import read_table
from tabular.table import Table
from tabular.writer import write_table

COLUMNS = ("item_id", "revision", "language", "text")
MAX_ROWS = 100_000


@dataclass(frozen=True)
class Imported:
    added: int = 0
    unchanged: int = 0
    blank: int = 0

    def __str__(self) -> str:
        return (
            f"Translations: {self.added:,} added for approval, {self.unchanged:,} unchanged,"
            f" {self.blank:,} left out for having no text."
        )


@dataclass(frozen=True)
class _Row:
    place: int
    code: str
    revision: float
    words: Words


def export_translations(*, study: Study, language: str, path: Path, by: User | None) -> int:
    """Write every approved item, each part beside its latest translation, and count them.

    Keys are left out.
    """
    access.EXPORT.require(by, study)
    languages.require(study, language)
    known = _translations(study, language)
    scales: dict[tuple[str, ...], list[str] | None] = {}
    rows = []
    worded = (f"current_revision__{name}" for name in ("pk", "number", "text", "options"))
    items = progress.items_in(study, language).values_list(
        "code", "kind", "state", "translated", *worded
    )
    for code, kind, state, translated, pk, revision, text, original in items:
        own, scale = known[pk], tuple(original)
        if not own and KINDS[kind].usual_options and scale not in scales:
            scales[scale] = scale_for(study.pk, original, language)
        options = own[-1].options if own else scales.get(scale) or [""] * len(scale)
        row = {"item_id": code, "revision": revision, "language": language}
        row |= {"state": state, "original_text": text, "text": translated}
        for number, (source, target) in enumerate(zip(scale, options, strict=True), start=1):
            row |= {f"original_option_{number}": source, f"option_{number}": target}
        rows.append(row)
    write_table(pd.DataFrame(rows, columns=None if rows else COLUMNS).fillna(""), path)
    audit.record("translations.exported", language, study=study, by=by, items=len(rows))
    return len(rows)


def import_translations(
    *, study: Study, language: str, path: Path, by: User | None, name: str | None = None
) -> Imported:
    """Add a table's new wordings for approval, all or none.

    A row that matches any translation its revision has had is left alone, so that importing a
    file again never undoes an editor's correction.
    """
    access.WRITE.require(by, study)
    languages.require(study, language)
    table = read_table(path, required=COLUMNS, name=name, wording="text|option[0-9]+")
    rows = list(_rows(table, languages.LANGUAGES[language]))
    tally: Counter[str] = Counter(blank=len(table.frame) - len(rows))
    with transaction.atomic():
        Study.lock(study.pk)
        known = _translations(study, language)
        new = []
        for row, revision in _originals(study, table, rows):
            own = known[revision.pk]
            if row.words in map(Words.of, own):
                tally["unchanged"] += 1
                continue
            if fault := _lapse(revision) or row.words.fault(revision):
                raise table.error(
                    row.place, f"item {quoted(row.code)}: {fault[0].lower()}{fault[1:]}"
                )
            new.append(
                Translation(
                    revision=revision,
                    language=language,
                    number=len(own) + 1,
                    text=row.words.text,
                    options=list(row.words.options),
                    author=by,
                    is_imported=True,
                )
            )
        if Translation.objects.bulk_create(new):
            detail = {"language": language, "added": len(new)}
            audit.record("translations.imported", table.name, study=study, by=by, **detail)
    return Imported(added=len(new), **tally)


def _rows(table: Table, language: languages.Language) -> Iterator[_Row]:
    """Return the rows that have a text."""
    if table.frame.empty:
        raise InputError(f"{table.name} has a header but no rows.")
    if len(table.frame) > MAX_ROWS:
        raise InputError(f"{table.name} has more than the limit of {MAX_ROWS:,} rows.")
    table.require_unique("item_id")
    names = {fold(name) for name in (language.code, language.name, language.own_name)}
    columns = [table.find(f"option_{number}") for number in range(1, MAX_OPTIONS + 1)]
    records = table.frame.to_dict("index").items()
    for (place, cells), revision in zip(records, table.numbers("revision"), strict=True):
        if fold(cells["language"]) not in names:
            said = quoted(cells["language"])
            raise table.error(
                place, f"the language is {said}, not {language.code} ({language.name})"
            )
        options = [cells.get(column, "") for column in columns]
        while options and not options[-1]:
            options.pop()
        if cells["text"]:
            yield _Row(place, cells["item_id"], revision, Words.typed(cells["text"], options))


def _originals(study: Study, table: Table, rows: Sequence[_Row]) -> Iterator[tuple[_Row, Revision]]:
    every = Revision.objects.filter(item__study=study).values_list("item__code", "number", "pk")
    keys: dict[tuple[str, float], int] = {(code, number): pk for code, number, pk in every}
    wanted = [keys.get((row.code, row.revision), 0) for row in rows]
    revisions = Revision.objects.select_related("item").in_bulk(wanted)
    for row, key in zip(rows, wanted, strict=True):
        if (row.code, 1) not in keys:
            raise table.error(row.place, f"the study has no item {quoted(row.code)}")
        if not key:
            said = quoted(table.frame["revision"][row.place])
            raise table.error(row.place, f"item {quoted(row.code)} has no revision {said}")
        yield row, revisions[key]


def _lapse(revision: Revision) -> str:
    if revision.item.status == Item.Status.REJECTED:
        return "It was rejected; delete the row."
    if revision.item.current_revision_id != revision.pk:
        return "It was reworded after this table was made; delete the row, and translate it anew."
    return ""


def _translations(study: Study, language: str) -> dict[int, list[Translation]]:
    known = defaultdict(list)
    rows = Translation.objects.filter(revision__item__study=study, language=language)
    for translation in rows.order_by("number"):
        known[translation.revision_id].append(translation)
    return known
