"""Limit how large a table may be. docs/reference/files.md states the same figures."""

from tabular.errors import InputError

MB = 1_000_000
FILE_BYTES = 1_000 * MB
UNPACKED_BYTES = 2_000 * MB
# A workbook is parsed cell by cell, so it gets far less room than the other formats.
UNPACKED_EXCEL_BYTES = 250 * MB
# An .xls or .ods file is parsed whole, in a process of its own.
XLS_ODS_CELLS = 5_000_000
XLS_ODS_MEMORY_BYTES = 1_000 * MB
XLS_ODS_SECONDS = 30
COLUMNS = 16_384
CELLS = 200_000_000
HEADER_ROWS = 50


def check_shape(name: str, rows: int, columns: int) -> None:
    if columns > COLUMNS:
        raise InputError(f"{name} has {columns:,} columns, and the limit is {COLUMNS:,}.")
    if rows * columns > CELLS:
        raise InputError(f"{name} has more than the limit of {CELLS:,} cells.")


def check_unpacked(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{name} unpacks to more than the limit of {limit // MB:,} MB.")
