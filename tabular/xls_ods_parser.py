"""Parse an .xls or .ods workbook. This runs in a process of its own, so it imports little."""

from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from tabular import limits
from tabular.errors import InputError


def visible_sheets(path: Path, file: str) -> dict[str, list[list[Any]]]:
    """Return the stored values of each visible sheet, from its cell A1 on, by its title."""
    sheets, cells = {}, 0
    # Given a path, calamine goes by its suffix, which an upload's temporary file lacks.
    with path.open("rb") as opened, CalamineWorkbook.from_filelike(opened) as book:
        for about in book.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible:
                continue
            sheet = book.get_sheet_by_name(about.name)
            last_row, last_column = sheet.end or (0, 0)
            cells += (last_row + 1) * (last_column + 1)
            if cells > limits.XLS_ODS_CELLS:
                raise InputError(
                    f"{file} has more than the limit of {limits.XLS_ODS_CELLS:,} cells for its "
                    "format; save its table as CSV."
                )
            sheets[about.name] = sheet.to_python(skip_empty_area=False)
    return sheets
