"""Read SPSS and Stata files, whose codes carry value labels."""

import codecs
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat

from tabular import limits
from tabular.cells import Grid, cell_text, column_text
from tabular.encoding import as_utf8
from tabular.errors import InputError
from tabular.header import Wanted

# Under this encoding each byte is one character, so texts come through as the file has them.
_AS_BYTES = "latin1"
# Files that name one of these, or none as Stata's do, often hold text in the other.
_UNRELIABLE = (None, "UTF-8", "WINDOWS-1252")


def read_spss(path: Path, wanted: Wanted) -> Grid:
    return _read(pyreadstat.read_sav, path, wanted)


def read_stata(path: Path, wanted: Wanted) -> Grid:
    return _read(pyreadstat.read_dta, path, wanted)


def _read(reader: Callable[..., Any], path: Path, wanted: Wanted) -> Grid:
    encoding: str | None = _AS_BYTES
    with suppress(pyreadstat.ReadstatError, UnicodeDecodeError):
        if reader(str(path), metadataonly=True)[1].file_encoding not in _UNRELIABLE:
            encoding = None
    _, about = reader(str(path), metadataonly=True, user_missing=True, encoding=encoding)
    missing = about.missing_ranges
    rows = about.number_rows or 0
    limits.check_shape(wanted.file, rows, about.number_columns)
    size = rows * sum(about.variable_storage_width.values())
    limits.check_unpacked(wanted.file, size, limits.UNPACKED_BYTES)
    # pyreadstat blanks user-missing codes unless it is asked to keep them.
    frame, about = reader(str(path), encoding=encoding)
    columns, labels = [], {}
    for name in about.column_names:
        column = pa.Table.from_pandas(frame[[name]], preserve_index=False).column(0)
        if about.readstat_variable_types[name] == "float" and pa.types.is_floating(column.type):
            column = column.cast(pa.float32())
        own = about.variable_value_labels.get(name, {})
        is_text = about.readstat_variable_types[name] == "string"
        columns.append(column_text(column, None if wanted.as_saved else own))
        labels[name] = {
            cell_text(code): label.strip(" ")
            for code, label in own.items()
            if label.strip() and not _is_missing(code, is_text, missing.get(name, ()))
        }
    questions = {name: text for name, text in about.column_names_to_labels.items() if text}
    grid = Grid(about.column_names, columns, 1, questions=questions, labels=labels)
    if encoding is None:
        return grid
    # Stata's long texts, which have no width, are always read as UTF-8.
    long_texts = {name for name, width in about.variable_storage_width.items() if not width}
    return _decoded(grid, wanted.file, long_texts)


def _decoded(grid: Grid, file: str, long_texts: Collection[str]) -> Grid:
    """Return the grid with its names, labels and cells decoded from their bytes."""
    cells = [
        column.filter(pc.invert(pc.string_is_ascii(column))).unique().to_pylist()
        if name not in long_texts
        else []
        for name, column in zip(grid.header, grid.columns, strict=True)
    ]
    texts = [*grid.header, *grid.questions.values(), *(cell for own in cells for cell in own)]
    texts += [text for own in grid.labels.values() for pair in own.items() for text in pair]
    known = _decodings(texts, file)

    def text(raw: str) -> str:
        return "\n".join(known.get(line, line) for line in raw.split("\n"))

    return Grid(
        list(map(text, grid.header)),
        [
            column_text(column, {cell: text(cell) for cell in own})
            for column, own in zip(grid.columns, cells, strict=True)
        ],
        grid.first_row,
        questions={text(name): text(question) for name, question in grid.questions.items()},
        labels={
            text(name): {text(code): text(label).strip() for code, label in own.items()}
            for name, own in grid.labels.items()
        },
    )


def _decodings(texts: Iterable[str], file: str) -> dict[str, str]:
    """Return what each line of some texts says. One stray byte leaves the others in UTF-8."""
    lines = dict.fromkeys(line for text in texts for line in text.split("\n"))
    known = {}
    for line in lines:
        with suppress(UnicodeDecodeError):
            # A label that was cut to length may end in the middle of a character.
            start, used = codecs.utf_8_decode(line.encode(_AS_BYTES))
            if used == len(line) or not start.isascii():
                known[line] = start
    # The plain lines go along, since one short label is too little to judge an encoding by.
    rest = [line for line in lines if line not in known or (line.isprintable() and line.isascii())]
    with suppress(InputError, ValueError):
        decoded = as_utf8("\n".join(rest).encode(_AS_BYTES), file).decode().split("\n")
        return known | dict(zip(rest, decoded, strict=True))
    raise InputError(
        f"{file} has text whose encoding is neither UTF-8 nor Windows-1252; save it again in "
        "Unicode, which Stata does with unicode translate."
    )


def _is_missing(code: Any, is_text: bool, ranges: Sequence[Mapping[str, Any]]) -> bool:
    """Stata's .a to .z come as letters, among the labels of a column of numbers."""
    return (isinstance(code, str) and not is_text) or any(
        isinstance(code, str) == isinstance(each["lo"], str) and each["lo"] <= code <= each["hi"]
        for each in ranges
    )
