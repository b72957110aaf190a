"""Read any table that users bring into a `Table` of text."""

import pkgutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tabular import limits
from tabular.cells import Grid
from tabular.errors import InputError
from tabular.formats import READERS
from tabular.header import Wanted
from tabular.messages import unnamed_column
from tabular.table import Table

_STRINGS = pd.StringDtype("pyarrow", na_value=np.nan)


def read_table(
    path: Path,
    *,
    required: Sequence[str],
    optional: Sequence[str] = (),
    name: str | None = None,
    wording: str = "",
) -> Table:
    """Read a table whose header holds the `required` columns.

    `name` stands for the file in messages, and its suffix gives the format. It is for uploads
    that sit in a temporary file. `wording` is as for `Wanted`.
    """
    wanted = Wanted(name or path.name, required, optional, wording=wording)
    return table_of(read_grid(path, wanted, name or str(path)), wanted)


def read_grid(path: Path, wanted: Wanted, shown: str) -> Grid:
    try:
        _check_file(path, shown)
        return _read_grid(path, wanted)
    except OSError as error:
        raise InputError(f"{shown} cannot be read: {error.strerror}.") from error


def table_of(grid: Grid, wanted: Wanted, headers: Sequence[Sequence[str]] = ()) -> Table:
    """Turn a grid of cells into a table with the wanted column names.

    `headers` are further rows that hold no data, wherever they stand.
    """
    return Table(wanted.file, _frame(grid, wanted, headers), grid.semicolons)


def _check_file(path: Path, shown: str) -> None:
    if not path.exists():
        raise InputError(f"{shown} does not exist.")
    if not path.is_file():
        raise InputError(f"{shown} is {'a folder, ' * path.is_dir()}not a file.")
    size = path.stat().st_size
    if not size:
        raise InputError(f"{shown} is empty.")
    if size > limits.FILE_BYTES:
        raise InputError(f"{shown} is over the limit of {limits.FILE_BYTES // limits.MB:,} MB.")


def _read_grid(path: Path, wanted: Wanted) -> Grid:
    suffix = Path(wanted.file).suffix.lower()
    found = next((entry for suffixes, entry in READERS.items() if suffix in suffixes), None)
    if not found:
        raise InputError(
            f"{wanted.file} is not in a format that can be read; "
            "save it as .csv, .tsv, .xlsx, .ods, .sav, .dta or .parquet."
        )
    kind, reader = found[0], pkgutil.resolve_name(found[1])
    try:
        return reader(path, wanted)
    except (InputError, PermissionError, MemoryError):
        raise
    except Exception as error:
        # The libraries report a damaged file with anything from KeyError to zlib.error.
        raise InputError(
            f"{wanted.file} cannot be read as {kind}; "
            "it may be damaged, protected by a password or in another format."
        ) from error


def _frame(grid: Grid, wanted: Wanted, headers: Sequence[Sequence[str]]) -> pd.DataFrame:
    columns, names = {}, wanted.column_names(grid.header)
    for place, name in enumerate(names, 1):
        # Each column is let go once it is stripped, so that the table is never held twice.
        column = _stripped(grid.columns.pop(0))
        if name:
            columns[name] = column
        elif place > 1:
            # R and pandas write row labels in a first column without a name. Others must be blank.
            first = pc.index(pc.not_equal(column, ""), True).as_py()
            if first >= 0:
                value = column[first].as_py()
                raise unnamed_column(wanted.file, grid.first_row + first, place, value)
    if not columns:
        raise wanted.no_header()
    frame = pd.DataFrame(
        {name: pd.array(column, dtype=_STRINGS) for name, column in columns.items()}, copy=False
    )
    frame.index = pd.RangeIndex(grid.first_row, grid.first_row + len(frame))
    blank = _rows_like(list(columns.values()), [""] * len(columns))
    # Files that were joined end to end repeat their header.
    for row in [grid.header, *headers] if len(columns) > 1 else headers:
        header = [cell.strip() for cell, name in zip(row, names, strict=True) if name]
        blank |= _rows_like(list(columns.values()), header)
    return frame[~blank] if blank.any() else frame


def _stripped(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Strip each cell. A column with no byte that could be a space, as of ids, is not copied."""
    # As signed numbers, the bytes of all characters beyond ASCII lie below that of the space.
    texts = (np.frombuffer(chunk.buffers()[2] or b"", np.int8) for chunk in column.chunks)
    is_bare = all(each.min(initial=127) > ord(" ") for each in texts)
    return column if is_bare else pc.utf8_trim_whitespace(column)


def _rows_like(columns: list[pa.ChunkedArray], cells: list[str]) -> np.ndarray:
    same = np.ones(len(columns[0]), dtype=bool)
    for column, cell in zip(columns, cells, strict=True):
        if not same.any():
            break
        same &= pc.equal(column, cell).to_numpy()
    return same
