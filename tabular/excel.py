"""Read and write Excel workbooks."""

import math
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

import openpyxl
import pyarrow as pa
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.styles import Font

from tabular import limits, workbooks
from tabular.cells import Grid, cell_text
from tabular.errors import InputError
from tabular.header import Wanted
from tabular.messages import row_error
from tabular.number_formats import Display

SHEET_ROWS = 1_048_576
CELL_LENGTH = 32_767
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
    rows = [table.column_names, *zip(*(column.to_pylist() for column in table), strict=True)]
    for number, row in enumerate(rows, 1):
        if any(isinstance(value, str) and len(_escaped(value)) > CELL_LENGTH for value in row):
            message = f"a cell is longer than Excel's {CELL_LENGTH:,} characters; write CSV instead"
            raise row_error(path.name, number, message)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Table")
    sheet.freeze_panes = "A2"
    header = [_cell(sheet, name) for name in rows[0]]
    for cell in filter(None, header):
        cell.font = Font(bold=True)
    sheet.append(header)
    for row in rows[1:]:
        sheet.append([_cell(sheet, value) for value in row])
    book.save(path)


def _escaped(text: str) -> str:
    return _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _cell(sheet: Any, value: Any) -> Any:
    if isinstance(value, bool):
        return value
    if not (text := cell_text(value)):
        return None
    # The type is set by hand: openpyxl would take "=1+1" for a formula, and round a float to 16
    # digits. Excel itself would round a longer whole number, such as an id, so that stays text.
    cell = WriteOnlyCell(sheet, _escaped(text))
    is_float = isinstance(value, float) and math.isfinite(value)
    cell.data_type = "n" if is_float or (isinstance(value, int) and abs(value) < 10**15) else "s"
    return cell
