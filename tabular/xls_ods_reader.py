"""Read the workbooks of old Excel (.xls) and of LibreOffice (.ods)."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from tabular import isolation, limits, workbooks
from tabular.cells import Grid, cell_text
from tabular.errors import InputError
from tabular.header import Wanted
from tabular.messages import row_error

_PARSER = "tabular.xls_ods_parser:visible_sheets"


def read_xls_or_ods(path: Path, wanted: Wanted) -> Grid:
    """Read a workbook's table as text. Its cells are as stored, without their number formats."""
    workbooks.check_size(path, wanted.file)
    # calamine lays out every cell between a sheet's corners. Where memory does not suffice for
    # that, it aborts its process, which must not be the site's.
    with closing(isolation.Process(limits.XLS_ODS_MEMORY_BYTES)) as process:
        try:
            arguments = {"path": path, "file": wanted.file}
            values = process.call(_PARSER, arguments, seconds=limits.XLS_ODS_SECONDS)
        except (isolation.Died, MemoryError):
            raise InputError(
                f"{wanted.file} cannot be read as a workbook; it may be damaged, too large, "
                "protected by a password or in another format. Save its table as CSV or .xlsx."
            ) from None
    sheets = {title: [list(map(cell_text, row)) for row in rows] for title, rows in values.items()}
    title, position = workbooks.find_sheet(sheets, wanted)
    _require_text(values[title], position, wanted)
    return workbooks.grid_of(sheets[title], position, wanted)


def _require_text(rows: Sequence[Sequence[Any]], position: int, wanted: Wanted) -> None:
    """Refuse wording that is stored as a number or a date, in a file whose formats are unknown.

    `position` is that of the header among the rows.
    """
    header = list(map(cell_text, rows[position]))
    places = sorted(wanted.wording_places(header))
    for number, row in enumerate(rows[position + 1 :], position + 2) if places else ():
        for place in places:
            if not isinstance(row[place], str):
                from openpyxl.utils import get_column_letter  # It is slow to load.

                message = (
                    f"cell {get_column_letter(place + 1)}{number} holds a number or a date, and "
                    "its format cannot be read from this kind of file; save it as .xlsx or CSV"
                )
                raise row_error(wanted.file, number, message)
