"""Describe how each column was read, as data that the command prints and the page shows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tabular.messages import on_page
from tabular.plurals import counted

IDENTIFIER, DEMOGRAPHIC, ITEM, OTHER, IGNORED = "id", "demographic", "item", "other", "ignored"
MOST_VALUES = 30
_LONGEST = 70


@dataclass(frozen=True)
class Value:
    """Say how one value of a column was read.

    `read_as` is None where it could not be read, and blank for no answer. `is_span` marks a
    run of numbers, such as 18 to 29.
    """

    found: str
    label: str
    read_as: str | None
    count: int
    is_span: bool = False


@dataclass(frozen=True)
class Column:
    """Say how one column was read.

    An item of a long table has no `place`. `choices` are the levels or the options.
    A demographic whose cells are numbers to put into levels has `bands`: the range that each
    level's name suggests.
    """

    place: int | None
    name: str
    role: str
    read_as: str = ""
    question: str = ""
    wording: str = ""
    values: Sequence[Value] = ()
    more_values: int = 0
    choices: Sequence[str] = ()
    is_assumed: bool = False
    bands: dict[str, str] | None = None

    @property
    def has_fault(self) -> bool:
        return any(value.read_as is None for value in self.values)

    def by_level(self) -> "Column":
        """Return the column with a demographic's values counted by level.

        A demographic's cells may be exact ages or postcodes, which must not be kept.
        """
        if self.role != DEMOGRAPHIC:
            return self
        counts: Counter[str] = Counter()
        for value in () if self.more_values else self.values:
            counts[value.read_as or ""] += value.count
        values = [Value(level, "", level, count) for level, count in counts.items()]
        return replace(self, values=values, more_values=0)


@dataclass(frozen=True)
class Described:
    name: str
    tool: str
    header_rows: int
    rows: int
    columns: list[Column]

    @property
    def summary(self) -> str:
        tool = f"{self.tool} export, " if self.tool else ""
        return f"{tool}{counted(self.header_rows, 'header row')}, {counted(self.rows, 'row')}"


@dataclass(frozen=True)
class Preview:
    """Say how a survey's files were read. Any one of `problems` keeps the files from being used."""

    files: list[Described] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "Preview":
        """Rebuild a preview from what `asdict` made of one."""

        def column(own: dict[str, Any]) -> Column:
            return Column(**own | {"values": [Value(**value) for value in own["values"]]})

        files = [
            Described(**file | {"columns": list(map(column, file["columns"]))})
            for file in stored["files"]
        ]
        return cls(**stored | {"files": files})

    def for_pages(self) -> "Preview":
        """Return the preview with its notes and problems in the words that a page shows."""
        notes, problems = list(map(on_page, self.notes)), list(map(on_page, self.problems))
        return replace(self, notes=notes, problems=problems)

    def for_the_record(self) -> "Preview":
        """Return the preview that is kept with an import, which has no demographic's cells."""
        files = [replace(f, columns=[c.by_level() for c in f.columns]) for f in self.files]
        return replace(self.for_pages(), files=files)

    def lines(self) -> Iterator[str]:
        for file in self.files:
            yield f"{_short(file.name)}: {file.summary}"
            for column in file.columns:
                role = "" if column.role == OTHER else column.role
                role = f"{role} {_short(column.read_as)}".strip()
                role += ", with codes taken as option numbers" * column.is_assumed
                question = f" ({_short(column.question)})" if column.question else ""
                yield f"  {column.place or '':>4}  {_short(column.name)}{question} -> {role}"
                yield from (_line(value) for value in column.values)
                if column.more_values:
                    yield f"{'':18}and {column.more_values:,} more"
        yield from (f"Note: {note}" for note in self.notes)


def _line(value: Value) -> str:
    found = _short(value.found) or "(blank)"
    label = f" ({_short(value.label)})" if value.label else ""
    read_as = "NOT READ" if value.read_as is None else _short(value.read_as) or "no answer"
    return f"{value.count:>16,}  {found}{label} -> {read_as}"


def _short(text: str) -> str:
    line = " ".join("".join(c if c.isprintable() else " " for c in text[: _LONGEST * 9]).split())
    # The rows of a grid differ only at their ends.
    return line if len(line) <= _LONGEST else f"{line[:35]}…{line[-34:]}"
