"""Write a table in the format that its file name asks for."""

import json
import pkgutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tabular.atomic_files import staged_file
from tabular.cells import TEXT, cell_text, column_text
from tabular.errors import InputError
from tabular.formulas import guard
from tabular.spss_stata_writer import LABELLED, Labels, write_labelled
from tabular.steps import steps

_WRITERS = {
    ".csv": "tabular.writer:_write_csv",
    ".tsv": "tabular.writer:_write_tsv",
    ".xlsx": "tabular.excel:write_excel",
    ".parquet": "pyarrow.parquet:write_table",
}
_BATCH_ROWS = 200_000
_BATCH_CELLS = 8_000_000


def write_table(frame: pd.DataFrame, path: Path, labels: Labels | None = None) -> None:
    """Write the columns of `frame`, without its index. The file appears whole or not at all.

    SPSS, Stata and Parquet files hold the `labels`; the other formats have no place for them.
    """
    suffix, labels = path.suffix.lower(), labels or Labels()
    if suffix not in (*_WRITERS, *LABELLED):
        raise InputError(f"{path.name} must end in one of {', '.join([*_WRITERS, *LABELLED])}.")
    fields, columns = [], []
    for name, cells in frame.items():
        columns.append(_typed(cells))
        metadata = _metadata(str(name), labels) if suffix == ".parquet" else None
        fields.append(pa.field(str(name), columns[-1].type, metadata=metadata))
    table = pa.table(columns, schema=pa.schema(fields))
    with staged_file(path) as staged:
        if suffix in LABELLED:
            write_labelled(table, staged, labels)
        else:
            pkgutil.resolve_name(_WRITERS[suffix])(table, staged)


def _metadata(name: str, labels: Labels) -> dict[str, str] | None:
    found = {"label": labels.variables[name]} if name in labels.variables else {}
    if name in labels.values:
        found["value_labels"] = json.dumps(dict(labels.values[name]), ensure_ascii=False)
    return found or None


def _typed(cells: pd.Series) -> pa.Array | pa.ChunkedArray:
    try:
        return pa.array(cells, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
        # A column that mixes numbers with words, such as targets with "keep".
        return pa.array(map(cell_text, cells.astype(object).where(cells.notna(), None)), TEXT)


def _write_csv(table: pa.Table, path: Path) -> None:
    _write_delimited(table, path, ",")


def _write_tsv(table: pa.Table, path: Path) -> None:
    _write_delimited(table, path, "\t")


def _write_delimited(table: pa.Table, path: Path, separator: str) -> None:
    # Arrow's own writer quotes every text cell, and that of pandas is several times slower.
    with path.open("wb") as file:
        header = _fields(pa.chunked_array([table.column_names], TEXT))
        file.write(separator.join(header.to_pylist()).encode() + b"\n")
        rows = min(_BATCH_ROWS, _BATCH_CELLS // max(table.num_columns, 1))
        for start in steps(range(0, table.num_rows, rows), "part"):
            *columns, last = map(_fields, table.slice(start, rows).columns)
            for lines in _joined(*columns, _joined(last, "\n"), between=separator).chunks:
                ends = np.frombuffer(lines.buffers()[1], np.int64)[lines.offset :]
                file.write(lines.buffers()[2][ends[0] : ends[len(lines)]])


def _fields(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return each cell as it stands in the file. An empty one may be null."""
    if pa.types.is_dictionary(column.type):
        return pa.chunked_array(
            [
                _fields(pa.chunked_array([chunk.dictionary])).combine_chunks().take(chunk.indices)
                for chunk in column.chunks
            ],
            TEXT,
        )
    if pa.types.is_integer(column.type) or pa.types.is_boolean(column.type):
        return column.cast(TEXT)
    if pa.types.is_floating(column.type):
        return _decimals(column)
    text = guard(column_text(column))
    # Every separator is quoted, since a spreadsheet may split on another than ours.
    special = pc.match_substring_regex(text, r'[",;|\t\r\n]')
    if not pc.any(special).as_py():
        return text
    return pc.if_else(special, _joined('"', pc.replace_substring(text, '"', '""'), '"'), text)


def _decimals(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return the shortest texts that read back as the same numbers.

    Finding one is slow, and results repeat an item's figure on each of its rows, so a run of equal
    numbers is printed once.
    """
    runs = pc.run_end_encode(column.combine_chunks())
    texts = pa.RunEndEncodedArray.from_arrays(runs.run_ends, runs.values.cast(TEXT))
    return pa.chunked_array([pc.run_end_decode(texts)])


def _joined(*parts: pa.ChunkedArray | str, between: str = "") -> pa.ChunkedArray:
    typed = (pa.scalar(part, TEXT) if isinstance(part, str) else part for part in (*parts, between))
    return pc.binary_join_element_wise(*typed, null_handling="replace")
