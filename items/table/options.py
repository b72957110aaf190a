"""Read an items table's options and its answer, and gather what is wrong with its rows."""

import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase

from items.wording import MAX_OPTION_LENGTH, MAX_OPTIONS
from tabular.errors import InputError
from tabular.header import as_headed, name_key
from tabular.label_match import fold, fold_code
from tabular.messages import listed, quoted
from tabular.table import Table

MOST_SHOWN = 5

OPTION_COLUMN = re.compile(r"option([0-9]{1,9}|[a-z])")
_POSITION = re.compile(r"(?:option[ _]?)?\(?(?:([0-9]{1,9})(?:[.,]0+)?|([a-z]))[.)]?")


class Fault(Exception):
    """A fault says what is wrong with a row, without naming its file, number or id."""


class Faults:
    def __init__(self, file: str) -> None:
        self.file = file
        self.by_row: dict[int, str] = {}

    def add(self, row: int, item_id: str, fault: object) -> None:
        name = f"item {quoted(item_id)}" if item_id else "the item"
        self.by_row.setdefault(row, f"{name} {fault}")

    def raise_any(self) -> None:
        if not self.by_row:
            return
        shown = [f"{row}: {self.by_row[row]}." for row in sorted(self.by_row)[:MOST_SHOWN]]
        total = f" In all, {len(self.by_row):,} rows are wrong." * (len(self.by_row) > MOST_SHOWN)
        raise InputError(f"{self.file}, row {' Row '.join(shown)}{total}")


def check_length(column: str, text: str, limit: int) -> None:
    if len(text) > limit:
        raise Fault(f"has {len(text):,} characters in {column}, and the limit is {limit:,}")


def option_columns(table: Table, least: int = 2) -> list[str]:
    """Return the options' columns, in order of their numbers (or letters, as in `Option A`)."""
    found: dict[int, str] = {}
    for column in table.frame.columns:
        match = OPTION_COLUMN.fullmatch(name_key(as_headed(column)))
        if match and match[0] != "options":
            number = _number(match[1])
            if number in found:
                both = listed([found[number], column])
                raise InputError(f"{table.name} has two columns for option {number} ({both}).")
            found[number] = column
    if 0 in found:
        raise InputError(f"{table.name} has a column {quoted(found[0])}, but options count from 1.")
    return [
        found.get(number) or table.column(f"option_{number}").name
        for number in range(1, max(len(found), least) + 1)
    ]


@lru_cache(maxsize=64)  # Most rows of a large table share one scale.
def read_options(cells: tuple[str, ...], may_repeat: bool = False) -> tuple[str, ...]:
    options = tuple(filter(None, cells))
    if len(options) < 2:
        raise Fault("needs at least two options")
    if len(options) > MAX_OPTIONS:
        raise Fault(f"has {len(options)} options, and the limit is {MAX_OPTIONS}")
    if "" in cells[: len(options)]:
        # Closing the gap would renumber the options that answers and responses point to.
        raise Fault(f"leaves option_{cells.index('') + 1} blank but fills a later option")
    seen: dict[str, int] = {}
    for number, option in enumerate(options, 1):
        check_length(f"option_{number}", option, MAX_OPTION_LENGTH)
        first = seen.setdefault(fold(option), number)
        if first != number and not may_repeat:
            raise Fault(f"has {quoted(option)} as both option {first} and option {number}")
    return options


def read_answer(cell: str, options: Sequence[str], column: str = "answer") -> int | None:
    if not cell:
        return None
    readings = sorted(_readings(cell, options))
    if not readings:
        raise Fault(
            f"has the {column} {quoted(cell)}, which is not the number, letter or label "
            f"of one of its {len(options)} options"
        )
    if len(readings) > 1:
        meanings = " or ".join(f"'option {n}' for {quoted(options[n - 1])}" for n in readings)
        raise Fault(
            f"has the {column} {quoted(cell)}, which could mean two options; write {meanings}"
        )
    return readings[0]


def answer_cell(answer: int | None, options: Sequence[str]) -> str:
    """Return the answer's number, spelled out where it could pass for another option's label."""
    if answer is None:
        return ""
    spellings = (str(answer), f"option {answer}", options[answer - 1])
    return next((text for text in spellings if _readings(text, options) == {answer}), spellings[0])


def _readings(cell: str, options: Sequence[str]) -> set[int]:
    """Every option that `cell` could mean: by label, number or letter, or as in `B) Tulsa`."""
    key = fold(cell)
    labels = [fold(option) for option in options]
    readings = {number for number, label in enumerate(labels, 1) if label == key}
    code = fold_code(cell)
    readings = readings or {n for n, label in enumerate(labels, 1) if fold_code(label) == code}
    if match := _POSITION.fullmatch(code):
        readings.add(_number(match[1] or match[2]))
    mark, _, label = key.partition(" ")
    if not readings and label in labels and (match := _POSITION.fullmatch(mark)):
        readings = {_number(match[1] or match[2]), labels.index(label) + 1}
    return {number for number in readings if 1 <= number <= len(options)}


def _number(mark: str) -> int:
    return int(mark) if mark.isdigit() else ascii_lowercase.index(mark) + 1
