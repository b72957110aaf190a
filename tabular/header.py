"""Match column names loosely, and find the header among the first rows of a file."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from tabular.errors import InputError
from tabular.messages import listed

_GAP = re.compile(r"[\s_.\-\u2010-\u2015\u200b\ufeff]+")
_NEEDLESS_GAP = re.compile(r"(?<!\d) | (?!\d)")
_PLACE = re.compile(r" \(column \d+\)$")


@lru_cache(maxsize=1024)
def name_key(name: str) -> str:
    """Return the key by which column names match.

    `Item ID` and `item_id` share a key. A gap between digits counts: `Q1_1` is not `Q11`.
    """
    return _NEEDLESS_GAP.sub("", _GAP.sub(" ", unicodedata.normalize("NFC", name.casefold())))


def as_headed(column: str) -> str:
    """Return a column's name without the place that tells it from others with the same header."""
    return _PLACE.sub("", column) if column.endswith(")") else column


def match_column(file: str, columns: Iterable[str], name: str) -> str | None:
    """Find the column called `name`, and refuse a name that several columns have."""
    key, every = name_key(name), list(columns)
    matches = [column for column in every if name_key(column) == key]
    headed = matches or [c for c in every if c.endswith(")") and name_key(as_headed(c)) == key]
    if len(headed) > 1:
        raise InputError(f"{file} has more than one column for '{name}' ({listed(headed)}).")
    return matches[0] if matches else None


def missing_column(file: str, columns: Iterable[str], name: str) -> InputError:
    return InputError(f"{file} has no column '{name}'; its columns are {listed(columns)}.")


class Fit(NamedTuple):
    """Measure how much a row looks like the header. The greater fit wins, field by field."""

    required: int
    landmark: int
    optional: int
    more_than_a_title: bool
    earliness: int
    filled: int

    @property
    def position(self) -> int:
        return -self.earliness


@dataclass(frozen=True)
class Wanted:
    """Say what the caller expects of the file that messages call `file`.

    Any one of `landmarks` marks the header, an earlier one more surely. `as_saved` asks for the
    file as its tool saved it, with its codes and with names that may be blank or repeated.

    A workbook gives two kinds of column as displayed. `wording` is a pattern for the keys of those
    that people will read. `labels` names those that point at wording, by its words or its number.
    """

    file: str
    required: Sequence[str]
    optional: Sequence[str]
    landmarks: Sequence[str] = ()
    as_saved: bool = False
    wording: str = ""
    labels: Sequence[str] = ()

    def best_fit(self, rows: Iterable[Sequence[str]]) -> Fit | None:
        """Find the row most like the header, or None if every row is blank."""
        fits = (self._fit(row, position) for position, row in enumerate(rows))
        return max((fit for fit in fits if fit.filled), default=None)

    def _fit(self, row: Sequence[str], position: int) -> Fit:
        cells = [cell for cell in row if cell.strip()]
        keys = set(map(name_key, cells))
        required = sum(name_key(name) in keys for name in self.required)
        ranked = enumerate(reversed(self.landmarks), 1)
        landmark = max((rank for rank, name in ranked if name_key(name) in keys), default=0)
        is_marked = required > 0 or landmark > 0
        optional = sum(name_key(name) in keys for name in self.optional) if is_marked else 0
        return Fit(required, landmark, optional, is_marked or len(cells) > 1, -position, len(cells))

    def column_names(self, header: Sequence[str]) -> list[str]:
        """Return the header with the wanted names in their own spelling. A blank cell gives "".

        A repeated name that is not wanted gets each column's place, as in `Why? (column 4)`.
        """
        names = [cell.strip() for cell in header]
        if self.as_saved:
            own = {name_key(name): name for name in self.optional}
            return [own.get(name_key(name), name) for name in names]
        present = [name for name in names if name]
        spelling = {}
        for wanted in (*self.required, *self.optional):
            if match := match_column(self.file, present, wanted):
                spelling[match] = wanted
            elif wanted in self.required:
                raise missing_column(self.file, present, wanted)
        uses = Counter(present)
        return [
            f"{name} (column {place})" if uses[name] > 1 else spelling.get(name, name)
            for place, name in enumerate(names, 1)
        ]

    def wording_places(self, header: Sequence[str]) -> set[int]:
        """Return the places, counted from 0, of the columns that hold wording."""
        keys = enumerate(map(name_key, self.column_names(header)))
        return {place for place, key in keys if key and re.fullmatch(self.wording, key)}

    def displayed_places(self, header: Sequence[str]) -> set[int]:
        """Return the places of the columns that hold wording or labels."""
        labels = set(map(name_key, self.labels))
        of_labels = {place for place, name in enumerate(header) if name_key(name) in labels}
        return self.wording_places(header) | of_labels

    def no_header(self) -> InputError:
        return InputError(f"{self.file} is empty, or has no header in its first rows.")
