"""Define a table of text that knows where each row came from."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from tabular.errors import InputError
from tabular.header import as_headed, match_column, missing_column
from tabular.messages import quoted, row_error
from tabular.numbers import BadNumber, parse_numbers


@dataclass(frozen=True, eq=False)
class Table:
    """Hold a table of text under the name by which messages call it.

    Every cell of `frame` is stripped text, and its index is the row's number in the file.

    `semicolons` marks a file of the kind saved where 1.234 may mean a thousand and more.
    `notes` tell the user of anything that was assumed in making the table.
    """

    name: str
    frame: pd.DataFrame
    semicolons: bool = False
    notes: tuple[str, ...] = ()

    def find(self, name: str) -> str | None:
        """Find the column called `name`, across case, spaces, dashes and underscores."""
        if name in self.frame.columns:
            return name
        return match_column(self.name, self.frame.columns, name)

    def column(self, name: str) -> pd.Series:
        found = self.find(name)
        if found is None:
            raise missing_column(self.name, self.frame.columns, name)
        return self.frame[found]

    def where(self, is_kept: np.ndarray) -> "Table":
        """Return the rows that `is_kept` marks, under their own numbers."""
        return self if is_kept.all() else replace(self, frame=self.frame[is_kept])

    def require_single(self, column: str) -> None:
        """Refuse a column that was chosen without its name, if another has the same header."""
        self.find(as_headed(column))

    def error(self, row: int, message: str) -> InputError:
        return row_error(self.name, row, message)

    def numbers(self, column: str) -> np.ndarray:
        """Return the column as floats, with NaN for a blank and 0.12 for 12%."""
        cells = self.column(column)
        try:
            return parse_numbers(cells, point_is_usual=not self.semicolons)
        except BadNumber as bad:
            message = f"{cells.name} {quoted(cells[bad.row])} {bad.reason}"
            raise self.error(bad.row, message) from None

    def require_unique(self, column: str) -> None:
        """Refuse a column of ids in which one is blank or appears twice."""
        cells = self.column(column)
        blank = cells == ""
        if blank.any():
            raise self.error(blank.idxmax(), f"{cells.name} is blank")
        if _are_distinct_numbers(cells):
            return
        repeated = cells.duplicated()
        if repeated.any():
            row = repeated.idxmax()
            first = (cells == cells[row]).idxmax()
            raise self.error(row, f"{cells.name} {quoted(cells[row])} is already in row {first}")


def _are_distinct_numbers(cells: pd.Series) -> bool:
    """Most ids are numbers, and sorting those is ten times quicker than hashing text."""
    try:
        numbers = pa.array(cells).cast(pa.int64()).to_numpy()
    except pa.ArrowInvalid:
        return False
    return bool(np.diff(np.sort(numbers)).all())
