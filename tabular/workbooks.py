"""Find the table in a workbook of any format, given its sheets as rows of text."""

import zipfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path

from tabular import limits
from tabular.cells import Grid, columns_of, named_width
from tabular.errors import InputError
from tabular.header import Wanted
from tabular.messages import listed, unnamed_column

Rows = Iterable[list[str]]


def check_size(path: Path, file: str) -> None:
    """Refuse a workbook that is too large, before any of it is parsed."""
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = max(size, sum(member.file_size for member in archive.infolist()))
    limits.check_unpacked(file, size, limits.UNPACKED_EXCEL_BYTES)


def find_sheet(sheets: Mapping[str, Rows], wanted: Wanted) -> tuple[str, int]:
    """Return the title of the one sheet that has the wanted columns, and its header's position."""
    fits = {
        title: fit
        for title, rows in sheets.items()
        if (fit := wanted.best_fit(islice(rows, limits.HEADER_ROWS)))
    }
    if not fits:
        raise wanted.no_header()
    most = max((fit.required, fit.landmark) for fit in fits.values())
    titles = [title for title, fit in fits.items() if (fit.required, fit.landmark) == most]
    if len(titles) > 1 and most[0] == len(wanted.required):
        raise InputError(
            f"{wanted.file} has several sheets that could be the table ({listed(titles)}); "
            "hide the others or save one on its own."
        )
    return titles[0], fits[titles[0]].position


def grid_of(sheet: Rows, position: int, wanted: Wanted) -> Grid:
    """Return the table whose header is the sheet's row at `position`, counted from 0."""
    rows = islice(sheet, position, None)
    header = next(rows)
    wanted.column_names(header)
    # A tool may name its last columns in a second header row only.
    second = list(islice(rows, int(wanted.as_saved)))
    width = max(map(named_width, [header, *second]))
    body = _even_rows(chain(second, rows), width, position + 2, wanted.file)
    return Grid((header + [""] * width)[:width], columns_of(body, width), position + 2)


def _even_rows(rows: Iterator[list[str]], width: int, first: int, file: str) -> Iterator[list[str]]:
    cells = 0
    for number, row in enumerate(rows, first):
        cells += max(len(row), width)
        limits.check_shape(file, cells, 1)
        if len(row) > width and (last := named_width(row)) > width:
            raise unnamed_column(file, number, last, row[last - 1])
        yield row[:width] + [""] * (width - len(row))
