"""Show a workbook's numbers and dates as a spreadsheet displays them, where they are wording.

A spreadsheet turns the typed option `19-Jun` into a date, and `$1,250,000` into a number. Only the
cell's format says what its author wrote.
"""

from functools import cached_property
from typing import Any

from openpyxl.styles.numbers import BUILTIN_FORMATS

from tabular.cells import cell_text
from tabular.errors import InputError
from tabular.messages import quoted, row_error

# Each computer shows these as its own short date, so 7/2 on one is 2/7 on another.
_REGIONAL = (BUILTIN_FORMATS[14], BUILTIN_FORMATS[22])
_LONGEST_FORMAT = 255  # as in Excel
_RETYPE = "type it again with an apostrophe in front, which keeps it text"


class Display:
    """This displays the cells of one sheet. It is not to be shared between threads."""

    def __init__(self, file: str) -> None:
        self._file = file

    def of(self, cell: Any) -> str:
        """Return what an openpyxl cell that holds no text displays, or refuse it by name."""
        value, style = cell.value, cell.number_format
        if cell.data_type == "e":
            raise self._refusal(cell, f"shows the error {value}")
        if style in _REGIONAL:
            raise self._refusal(cell, "holds a date that each computer shows in its own way")
        if isinstance(value, bool):
            return str(value).upper()
        if style.casefold() in ("general", "@") and isinstance(value, int | float):
            # How many of its 15 digits Excel shows here depends only on the column's width.
            return cell_text(float(f"{value:.15g}"))
        formatter = self._formatter
        try:
            shown = formatter.format(style, value) if len(style) <= _LONGEST_FORMAT else ""
        except Exception:  # The library fails in many ways on a format that it does not know.
            shown = ""
        # A spreadsheet fills a cell with # where its format cannot show the value.
        if not shown.strip("# "):
            raise self._refusal(cell, f"cannot be shown in its format {quoted(style)}")
        return " ".join(shown.split())

    @cached_property
    def _formatter(self) -> Any:
        from ssf import SSF  # It takes 0.3 s to load, and most sheets have no formatted wording.

        return SSF(locale="en-US", errors="raise")

    def _refusal(self, cell: Any, cause: str) -> InputError:
        return row_error(self._file, cell.row, f"cell {cell.coordinate} {cause}; {_RETYPE}")
