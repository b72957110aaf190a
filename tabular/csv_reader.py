"""Read CSV and its relatives."""

import _csv
import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tabular import limits
from tabular.cells import TEXT, Grid, columns_of, named_width
from tabular.encoding import as_utf8
from tabular.formulas import unguard
from tabular.header import Wanted
from tabular.messages import row_error
from tabular.plurals import counted

SEPARATORS = ",;\t|"
_DECLARED = re.compile(rb'"?sep=([,;\t|])"?[,;\t| ]*(?:\r\n|\r|\n)', re.IGNORECASE)
_HEAD_BYTES = 2 * limits.MB

# The csv module's own limit is shorter than a reasoning model's reply.
csv.field_size_limit(limits.FILE_BYTES)


@dataclass(frozen=True)
class _Lines:
    """Hold a stretch of the file, and the number of its first row."""

    file: str
    data: memoryview
    separator: str
    first_row: int


def read_delimited(path: Path, wanted: Wanted) -> Grid:
    """Read a file of delimited text, and find its encoding, its separator and its header."""
    data = as_utf8(path.read_bytes(), wanted.file)
    separators, start = SEPARATORS, 0
    if declared := _DECLARED.match(data):
        separators, start = declared[1].decode(), declared.end()
    head = data[start : start + _HEAD_BYTES].splitlines(keepends=True)
    separator, position = _find_header(head, separators, wanted)

    rows = _rows(head, separator)
    for _title in islice(rows, position):
        pass
    header_start = start + sum(map(len, head[: rows.line_num]))
    header = next(rows)
    body_start = start + sum(map(len, head[: rows.line_num]))
    header_row = position + 1 + bool(declared)
    view = memoryview(data)
    _check_quotes(_Lines(wanted.file, view[header_start:body_start], separator, header_row))
    limits.check_shape(wanted.file, 0, len(header))

    header = unguard(pa.chunked_array([header], TEXT)).to_pylist()
    width = _width(wanted.column_names(header), islice(rows, limits.HEADER_ROWS), wanted)
    body = _Lines(wanted.file, view[body_start:], separator, header_row + 1)
    columns = [unguard(column) for column in _read_body(body, width, len(header))]
    return Grid((header + [""] * width)[:width], columns, body.first_row, separator == ";")


def _rows(lines: Iterable[bytes], separator: str) -> "_csv.Reader":
    # Only the cut at the end of the head can split a character.
    texts = (line.decode(errors="ignore") for line in lines)
    return csv.reader(texts, delimiter=separator, skipinitialspace=True)


def _find_header(head: list[bytes], separators: str, wanted: Wanted) -> tuple[str, int]:
    """The separator under which some row looks most like the header, and that row's position."""
    fits = {}
    for separator in separators:
        rows = list(islice(_rows(head, separator), limits.HEADER_ROWS))
        if fit := wanted.best_fit(row[: limits.COLUMNS] for row in rows):
            fits[separator] = fit
    if not fits:
        raise wanted.no_header()
    best = max(fits, key=fits.__getitem__)
    return best, fits[best].position


def _width(names: list[str], sample: Iterable[list[str]], wanted: Wanted) -> int:
    """The number of cells that every row must have.

    Some programs end each row with a separator but not the header, or the reverse. A spare blank
    cell may also be the last column's, pushed along by an unquoted separator. So it is accepted
    only if several rows agree and the last column is not one that is often blank.
    """
    named = named_width(names)
    rows = [row for row in sample if named_width(row)]
    widths = {len(row) for row in rows}
    if len(widths) != 1 or not all(named_width(row) <= named <= len(row) for row in rows):
        return len(names)
    may_be_shifted = len(rows) < 3 or names[named - 1] in wanted.optional
    return min(*widths, len(names)) if may_be_shifted else widths.pop()


def _read_body(body: _Lines, width: int, header_width: int) -> list[pa.ChunkedArray]:
    """Arrow reads a regular file at speed. The csv module reads the rest, or finds its fault."""
    limits.check_shape(body.file, 0, width)
    # Arrow takes a quote that follows a space for part of the text.
    if _quotes_pair_up(body, padding=""):
        with suppress(pa.ArrowInvalid):
            return _read_regular(body, width)
    _check_quotes(body)
    return columns_of(_even_rows(body, width, header_width), width)


def _read_regular(body: _Lines, width: int) -> list[pa.ChunkedArray]:
    names = list(map(str, range(width)))
    kept = []
    # After a fault Arrow's thread reads on. Were it left holding Python's bytes, it would abort
    # the process at exit, so it gets a copy of its own.
    copy = pa.BufferOutputStream()
    copy.write(body.data)
    with pyarrow.csv.open_csv(
        pa.BufferReader(copy.getvalue()),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=4 * limits.MB),
        pyarrow.csv.ParseOptions(
            delimiter=body.separator, newlines_in_values=True, ignore_empty_lines=False
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
    ) as batches:
        rows = 0
        for batch in batches:
            rows += batch.num_rows
            limits.check_shape(body.file, rows, width)
            kept.append(batch)
        return pa.Table.from_batches(kept, batches.schema).columns


def _even_rows(body: _Lines, width: int, header_width: int) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(body.data), encoding="utf-8", newline="")
    rows = csv.reader(lines, delimiter=body.separator, skipinitialspace=True)
    blank = [""] * width
    for count, row in enumerate(rows):
        limits.check_shape(body.file, count, width)
        if len(row) == width:
            yield row
        elif not named_width(row):
            yield blank
        else:
            advice = (
                f"put quotes around a value that holds {body.separator!r}"
                if len(row) > width
                else "add the missing cells, or remove the row if it is a note"
            )
            others = "the header has" if width == header_width else "the rows above have"
            message = f"it has {counted(len(row), 'cell')} where {others} {width}; {advice}"
            raise row_error(body.file, body.first_row + count, message)


def _row_pattern(separator: str, padding: str) -> str:
    """A row in which each cell is wholly quoted or does not start with a quote."""
    cell = rf'(?:{padding}"[^"]*(?:""[^"]*)*" *| *(?:[^ "{separator}\r\n][^{separator}\r\n]*)?)'
    return rf"{cell}(?:[{separator}]{cell})*"


def _quotes_pair_up(body: _Lines, padding: str) -> bool:
    """Both parsers let a stray quote swallow the rows after it, so quoting is checked first."""
    offsets = pa.array([0, len(body.data)], pa.int64()).buffers()[1]
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, pa.py_buffer(body.data)])
    if not pc.match_substring_regex(whole, '"')[0].as_py():
        return True
    row = _row_pattern(body.separator, padding)
    return pc.match_substring_regex(whole, rf"\A(?:{row}[\r\n])*{row}\z")[0].as_py()


def _check_quotes(body: _Lines) -> None:
    if _quotes_pair_up(body, padding=" *"):
        return
    row = re.compile(rf"{_row_pattern(body.separator, ' *')}(?:\r\n|\r|\n)".encode())
    number, start = body.first_row, 0
    while match := row.match(body.data, start):
        number, start = number + 1, match.end()
    message = (
        "a cell opens with a quote that does not close at its end; "
        "put quotes around the whole cell and double those inside it"
    )
    raise row_error(body.file, number, message)
