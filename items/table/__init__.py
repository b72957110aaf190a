"""The items table: one item a row, as it is imported, exported, weighed and scored."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import compress
from operator import itemgetter
from pathlib import Path
from typing import Any

import pandas as pd

from items.kinds import DETAILS, IMPLIED_BY, IN_TABLES, USUAL
from items.kinds.base import SCALE
from items.option_marks import mark_of
from items.table import blanks
from items.table.aliases import ACTIONS, KIND_WITH_ACTIONS, Aliased
from items.table.missing_keys import like_questions
from items.table.options import (
    OPTION_COLUMN,
    Fault,
    Faults,
    answer_cell,
    check_length,
    option_columns,
    read_answer,
    read_options,
)
from items.topics.limits import MAX_NAME_LENGTH
from items.wording import DIFFICULTIES, MAX_PASSAGE_LENGTH, MAX_TEXT_LENGTH, Wording
from tabular.errors import InputError
from tabular.label_match import fold
from tabular.messages import listed, quoted
from tabular.reader import read_grid, table_of
from tabular.table import Table

MAX_ITEMS = 100_000
MAX_LENGTHS = {
    "item_id": 100,
    "text": MAX_TEXT_LENGTH,
    "topic": MAX_NAME_LENGTH,
    "rationale": MAX_TEXT_LENGTH,
    "passage": MAX_PASSAGE_LENGTH,
    "provenance": 200,
    "model": 200,
    "prompt_version": 200,
    **dict.fromkeys(DETAILS, MAX_TEXT_LENGTH),
}

_OPTIONAL = (
    *("kind", "topic", "answer", "rationale", "difficulty", "provenance"),
    *("passage", "twin", "reversed"),
)
_ORIGIN = ("source_title", "model", "prompt_version")
COLUMNS: dict[str, Any] = {
    "required": ("item_id", "text"),
    "optional": (*_OPTIONAL, *_ORIGIN, *DETAILS),
}
_DRAFT_COLUMNS: dict[str, Any] = {
    "required": ("text",),
    "optional": ("item_id", *COLUMNS["optional"]),
}
_WORDING = "|".join(("text", "topic", "rationale", "passage", OPTION_COLUMN.pattern, *ACTIONS))
_LABELS = ("answer", "pole", "off_scale")
_AS_WRITTEN = ("text", "topic", "rationale", "provenance", "passage", "twin", *_ORIGIN)
_TELLING = tuple({*IMPLIED_BY, "answer", "twin"})
_telling_cells = itemgetter(*_TELLING)
_NO_KEY = (
    "looks like a knowledge question but has no answer; give its answer, "
    f"or write {USUAL} in a column called kind"
)
_TRUTHS = {
    **dict.fromkeys(("true", "yes", "y", "x", "1", "1.0"), True),
    **dict.fromkeys(("false", "no", "n", "", "0", "0.0"), False),
}


@dataclass(frozen=True)
class ItemRow:
    """A row holds one item. `answer` counts from 1, and `row` is where it stood in its file."""

    item_id: str
    text: str
    options: tuple[str, ...]
    kind: str = USUAL
    topic: str = ""
    answer: int | None = None
    rationale: str = ""
    difficulty: str = ""
    provenance: str = ""
    passage: str = ""
    is_reversed: bool = False
    details: dict[str, str] = field(default_factory=dict)
    twin: str = ""
    source_title: str = ""
    model: str = ""
    prompt_version: str = ""
    # Written but never read, so that no file can approve an item.
    status: str = field(default="", compare=False)
    row: int = field(default=0, compare=False)
    has_own_id: bool = field(default=True, compare=False)
    has_own_options: bool = field(default=True, compare=False)
    mark_as_written: str = field(default="", compare=False)  # its answer, pole or off_scale

    @property
    def name(self) -> str:
        """Return the words by which the table's author knows this row."""
        return self.item_id if self.has_own_id else self.text


def read_items(path: Path, *, name: str | None = None, drafts: bool = False) -> list[ItemRow]:
    """Read and check an items table. `name` is as for `read_table`.

    In a table of `drafts`, a row needs no id, and a value statement no options.
    """
    columns = _DRAFT_COLUMNS if drafts else COLUMNS
    wanted = Aliased(name or path.name, **columns, wording=_WORDING, labels=_LABELS)
    return parse_items(table_of(read_grid(path, wanted, name or str(path)), wanted), drafts=drafts)


def parse_items(table: Table, *, drafts: bool = False) -> list[ItemRow]:
    lends_scale = drafts and not blanks.may_hold_options(table.frame.columns)
    has_actions = any(map(table.find, ACTIONS)) and not option_columns(table, least=0)
    if has_actions:
        of_options = [str(table.column(name).name) for name in ACTIONS]
    else:
        of_options = option_columns(table, least=0 if lends_scale or table.find("kind") else 2)
    if table.frame.empty:
        raise InputError(f"{table.name} has a header but no items.")
    if len(table.frame) > MAX_ITEMS:
        raise InputError(f"{table.name} has more than the limit of {MAX_ITEMS:,} items.")
    frame, blank = table.frame, dict.fromkeys(("text", *_OPTIONAL, *_ORIGIN, *DETAILS), "")
    names = ["item_id", *(name for name in blank if name in frame), *of_options]
    columns = [_texts(frame[n]) if n in frame else [""] * len(frame) for n in names]
    longest = {name: max(map(len, texts)) for name, texts in zip(names, columns, strict=True)}
    too_long = [name for name, limit in MAX_LENGTHS.items() if longest.get(name, 0) > limit]
    items, faults = [], Faults(table.name)
    first_rows: dict[str, int] = {}
    for row, item_id, *rest in zip(frame.index.tolist(), *columns, strict=True):
        if not (item_id or drafts):
            faults.by_row[row] = "item_id is blank"
        elif item_id and (first := first_rows.setdefault(item_id, row)) != row:
            faults.by_row[row] = f"item_id {quoted(item_id)} is already in row {first}"
        cells = blank.copy()
        cells.update(zip(names, [item_id, *rest], strict=True))
        if has_actions and not cells["kind"]:
            cells["kind"] = KIND_WITH_ACTIONS
        try:
            _check_texts(cells, too_long)
            item = _item(cells, tuple(rest[len(rest) - len(of_options) :]), row, lends_scale)
            if not item_id and (first := first_rows.setdefault(item.item_id, row)) != row:
                raise Fault(f"is the same as that in row {first}; delete one of them")
            items.append(item)
        except Fault as fault:
            faults.add(row, item_id or cells["text"], fault)
    if table.find("answer"):
        kindless = set(frame.index[frame["kind"] == ""] if "kind" in frame else frame.index)
        unmarked = [item for item in items if item.kind == USUAL and item.row in kindless]
        keyed = [item for item in items if item.kind == IMPLIED_BY["answer"]]
        for item in like_questions(unmarked, keyed):
            faults.add(item.row, item.name, _NO_KEY)
    faults.raise_any()
    return items


def items_frame(
    rows: Iterable[ItemRow], *, with_origin: bool = False, least_options: int = 2
) -> pd.DataFrame:
    """Return the table from which `read_items` gives back `rows`.

    Their origin includes their status.
    """
    items = list(rows)
    columns = {name: [getattr(item, name) for item in items] for name in ("item_id", "text")}
    for place in range(max([least_options, *(len(item.options) for item in items)])):
        columns[f"option_{place + 1}"] = [
            item.options[place] if place < len(item.options) else "" for item in items
        ]
    spelled = {
        "answer": [answer_cell(item.answer, item.options) for item in items],
        "reversed": [str(item.is_reversed).lower() if item.twin else "" for item in items],
    }
    for name in (*_OPTIONAL, "status", *_ORIGIN) if with_origin else _OPTIONAL:
        columns[name] = spelled[name] if name in spelled else [getattr(i, name) for i in items]
    wordings = [Wording.of(item) for item in items]
    for name, detail in DETAILS.items():
        if any(name in item.details for item in items):
            columns[name] = [detail.written(wording) for wording in wordings]
    return pd.DataFrame(columns, dtype=str)


def _texts(cells: pd.Series) -> list[str]:
    """Return a column's cells, with one kind of line ending."""
    texts = cells.to_numpy(object).tolist()
    return [re.sub(r"\r\n?", "\n", text) if "\r" in text else text for text in texts]


def _check_texts(cells: Mapping[str, str], too_long: Iterable[str]) -> None:
    """`too_long` are the columns in which some row passes the limit."""
    if not cells["text"]:
        raise Fault("has no text")
    for column in too_long:
        check_length(column, cells[column], MAX_LENGTHS[column])


def _item(
    cells: Mapping[str, str], option_cells: tuple[str, ...], row: int, lends_scale: bool
) -> ItemRow:
    kind = IN_TABLES[_kind(cells["kind"], tuple(compress(_TELLING, _telling_cells(cells))))]
    is_lent = (
        lends_scale and not any(option_cells) and blanks.takes_usual_scale(kind, cells["text"])
    )
    option_cells = SCALE if is_lent else option_cells
    has_options = kind.option_count != 0 or any(option_cells)
    options = read_options(option_cells, kind.may_repeat_in_tables) if has_options else ()
    given = [each for each in kind.details if cells[each.name]]
    details = {each.name: cells[each.name] for each in given}
    for each in given:
        if each.names_option:
            details[each.name] = str(read_answer(details[each.name], options, column=each.name))
    for each in given:
        if each.read:
            try:
                details[each.name] = each.read(details[each.name], options)
            except ValueError as error:
                raise Fault(f"has a fault in {each.name}: {error}") from None
    item = ItemRow(
        details={name: said for name, said in details.items() if said},
        options=options,
        answer=read_answer(cells["answer"], options),
        is_reversed=_is_reversed(cells),
        kind=kind.name,
        difficulty=_choice(cells["difficulty"], "difficulty", DIFFICULTIES),
        row=row,
        item_id=cells["item_id"] or blanks.code_for(kind, cells["text"], options),
        has_own_id=bool(cells["item_id"]),
        has_own_options=not is_lent,
        mark_as_written=cells.get(_mark_column(kind.name), ""),
        **{name: cells[name] for name in _AS_WRITTEN},
    )
    if kind.option_count is not None and (fault := kind.fault_of(Wording.of(item))):
        raise Fault(f"is {_with_article(kind.name)} item: {fault[0].lower()}{fault[1:-1]}")
    return item


def _choice(cell: str, column: str, allowed: Collection[str]) -> str:
    choice = cell and fold(cell)
    if choice and choice not in allowed:
        raise Fault(f"has the {column} {quoted(cell)}; use one of {listed(allowed)}")
    return choice


@lru_cache(maxsize=64)
def _kind(written: str, filled: tuple[str, ...]) -> str:
    """Return a row's kind, from its cell and from which of the telling columns it fills."""
    implied = next((kind for column, kind in IMPLIED_BY.items() if column in filled), USUAL)
    kind = IN_TABLES[_choice(written, "kind", IN_TABLES) or implied]
    for column, needed in (("answer", kind.has_key), ("twin", kind.has_twin)):
        if needed != (column in filled):
            has = f"no {column}" if needed else _with_article(column)
            raise Fault(f"is {_with_article(kind.name)} item but has {has}")
    return kind.name


@lru_cache(maxsize=64)
def _mark_column(kind: str) -> str:
    return mark.name if (mark := mark_of(IN_TABLES[kind])) else ""


def _with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def _is_reversed(cells: Mapping[str, str]) -> bool:
    truth = _TRUTHS.get(cells["reversed"].lower())
    if truth is None:
        raise Fault(f"has {quoted(cells['reversed'])} in reversed; write true or false")
    if truth and not cells["twin"]:
        raise Fault("is marked as reversed but has no twin; name its twin, or clear the mark")
    return truth
