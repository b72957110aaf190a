"""Read and write Excel workbooks."""

import math
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.compute as pc
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.styles import Font

from tabular import limits, workbooks
from tabular.cells import Grid, cell_text, column_text
from tabular.errors import InputError
from tabular.header import Wanted
from tabular.messages import row_error
from tabular.number_formats import Display
from tabular.steps import steps

SHEET_ROWS = 1_048_576
CELL_LENGTH = 32_767
_BATCH_CELLS = 8_000_000
# A workbook holds a character that XML forbids as _xHHHH_ (ECMA-376, ST_Xstring).
_ESCAPED = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_", re.IGNORECASE)
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=[xX][0-9A-Fa-f]{4})")
_FORMAT_LITERALS = re.compile(r'"[^"]*"|\\.|_.')


def read_excel(path: Path, wanted: Wanted) -> Grid:
    """Read a workbook's table as text."""
    workbooks.check_size(path, wanted.file)
    valueless: set[str] = set()
    with _workbook(path, results=True) as book:
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        sheets = {sheet.title: map(_stored_row, sheet.iter_rows()) for sheet in visible}
        title, position = workbooks.find_sheet(sheets, wanted)
        rows = _rows(book[title], position, wanted, valueless)
        grid = workbooks.grid_of(rows, position, wanted)
    if valueless:
        _require_results(path, title, valueless, wanted.file)
    return grid


@contextmanager
def _workbook(path: Path, *, results: bool) -> Iterator[Any]:
    # Given a path, openpyxl goes by its suffix, which an upload's temporary file lacks. Its
    # warnings are about styles and extensions that it would drop on saving.
    with (
        path.open("rb") as file,
        warnings.catch_warnings(action="ignore", category=UserWarning),
        closing(openpyxl.load_workbook(file, read_only=True, data_only=results)) as book,
    ):
        for sheet in book.worksheets:
            # Some programs state a smaller size than the sheet has, which would cut rows off.
            sheet.reset_dimensions()
        yield book


def _rows(sheet: Any, header: int, wanted: Wanted, valueless: set[str]) -> Iterator[list[str]]:
    """Yield each row as text, with the wording and labels below the header as displayed.

    Cells that exist but hold no value are noted in `valueless`.
    """
    display, places = Display(wanted.file), set[int]()
    for position, row in enumerate(sheet.iter_rows()):
        valueless.update(
            cell.coordinate
            for cell in row
            if cell is not EMPTY_CELL and cell.value is None and cell.data_type == "n"
        )
        texts = [
            display.of(cell) if place in places and _is_typed(cell) else _stored(cell)
            for place, cell in enumerate(row)
        ]
        if position == header:
            places = wanted.displayed_places(texts)
        yield texts


def _is_typed(cell: Any) -> bool:
    return cell.data_type == "e" or not isinstance(cell.value, str | None)


def _stored_row(row: Iterable[Any]) -> list[str]:
    return list(map(_stored, row))


def _stored(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), value)
    if type(value) in (int, float):
        style = _FORMAT_LITERALS.sub("", cell.number_format)
        if "%" in style:
            return f"{Decimal(repr(value)).scaleb(2):f}%"
        if set(style) == {"0"} and isinstance(value, int):
            return f"{value:0{len(style)}}"
    return cell_text(value)


def _require_results(path: Path, title: str, valueless: set[str], file: str) -> None:
    """A formula that a script wrote has no stored result, and must not pass for a blank."""
    with _workbook(path, results=False) as book:
        for row in book[title].iter_rows():
            for cell in row:
                if cell.data_type == "f" and cell.coordinate in valueless:
                    message = (
                        f"the formula in {cell.coordinate} has no stored result; "
                        "open the file in a spreadsheet and save it again"
                    )
                    raise row_error(file, cell.row, message)


def write_excel(table: pa.Table, path: Path) -> None:
    """Write a table as a workbook."""
    if table.num_rows >= SHEET_ROWS or table.num_columns > limits.COLUMNS:
        raise InputError(f"The table is too large for an Excel sheet; write {path.stem}.csv.")
    _require_short_cells(table, path.name)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Table")
    sheet.freeze_panes = "A2"
    header = [_typed_cell(sheet, name, "s") if name else None for name in table.column_names]
    for cell in filter(None, header):
        cell.font = Font(bold=True)
    sheet.append(header)
    for row in steps(_values_by_row(table), "row", table.num_rows):
        sheet.append([value if value is None else _cell(sheet, value) for value in row])
    book.save(path)


def _require_short_cells(table: pa.Table, file: str) -> None:
    too_long = [1 for name in table.column_names if len(_escaped(name)) > CELL_LENGTH]
    for column in table.columns:
        if pa.types.is_primitive(column.type):
            continue
        texts = column_text(column)
        # An escaped character takes seven.
        for place in np.flatnonzero(pc.utf8_length(texts).to_numpy() > CELL_LENGTH // 7):
            if len(_escaped(texts[place].as_py())) > CELL_LENGTH:
                too_long.append(int(place) + 2)
    if too_long:
        message = f"a cell is longer than Excel's {CELL_LENGTH:,} characters; write CSV instead"
        raise row_error(file, min(too_long), message)


def _values_by_row(table: pa.Table) -> Iterator[list[Any]]:
    """Yield each row. Only filled cells are converted, since a wide table is mostly gaps."""
    for batch in table.to_batches(max(1, _BATCH_CELLS // max(table.num_columns, 1))):
        values = np.full((batch.num_rows, batch.num_columns), None)
        for place, column in enumerate(batch.columns):
            is_filled = column.is_valid()
            filled = np.fromiter(column.filter(is_filled).to_pylist(), object)
            values[is_filled.to_numpy(zero_copy_only=False), place] = filled
        yield from map(np.ndarray.tolist, values)


def _escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _cell(sheet: Any, value: Any) -> Any:
    """Return the value as openpyxl should get it. It is slower with a cell than a plain value."""
    # Excel would round a longer whole number, such as an id, so that becomes text.
    if isinstance(value, int) and abs(value) < 10**15:
        return value
    if not (text := cell_text(value)):
        return None
    # openpyxl would round a float to 16 digits, and take "=1+1" or "#N/A" for more than text.
    if isinstance(value, float) and math.isfinite(value):
        return _typed_cell(sheet, text, "n")
    return _typed_cell(sheet, text, "s") if text.startswith(("=", "#")) else _escaped(text)


def _typed_cell(sheet: Any, text: str, kind: str) -> Any:
    cell = WriteOnlyCell(sheet, _escaped(text))
    cell.data_type = kind
    return cell
