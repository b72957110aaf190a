"""Turn the cells of any format into text."""

import datetime
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

TEXT = pa.large_string()
_BATCH_ROWS = 20_000


@dataclass(frozen=True)
class Grid:
    """Hold a header and the columns of text under it. `first_row` numbers the first of their rows.

    `questions` and `labels` are what an SPSS or Stata file says of its columns and their codes.
    """

    header: list[str]
    columns: list[pa.ChunkedArray]
    first_row: int
    semicolons: bool = False
    questions: dict[str, str] = field(default_factory=dict)
    labels: dict[str, dict[str, str]] = field(default_factory=dict)


def cell_text(value: Any) -> str:
    """Write a value as a person reads it: 3.0 is "3", and no digit of 0.1 + 0.2 is dropped."""
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float() | np.floating() if math.isnan(value):
            return ""
        case float() | np.floating() if value.is_integer() and abs(float(value)) < 1e16:
            return str(int(value))
        case datetime.datetime() if value.time() == datetime.time() and not value.tzinfo:
            return value.date().isoformat()
        case bytes():
            return value.decode()
    return str(value)


def column_text(
    column: pa.ChunkedArray, labels: Mapping[Any, str] | None = None
) -> pa.ChunkedArray:
    """Return a typed column as text, with `labels` in place of the codes that have one."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_nested(column.type):
        return pa.chunked_array([map(cell_text, column.to_pylist())], TEXT)
    if not labels and (
        column.type in (pa.string(), TEXT, pa.null()) or pa.types.is_integer(column.type)
    ):
        return column.cast(TEXT).fill_null("")
    distinct = column.unique().drop_null()
    # Widened to a Python float, a single-precision 0.1 would read 0.10000000149011612.
    values = distinct.to_numpy() if pa.types.is_float32(column.type) else distinct.to_pylist()
    texts = pa.array([(labels or {}).get(value) or cell_text(value) for value in values], TEXT)
    return pc.take(texts, pc.index_in(column, distinct)).fill_null("")


def columns_of(rows: Iterable[Sequence[str]], width: int) -> list[pa.ChunkedArray]:
    """Turn rows of `width` cells into columns, a batch at a time to keep memory low."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    remaining = iter(rows)
    while batch := list(islice(remaining, _BATCH_ROWS)):
        for column, cells in zip(chunks, zip(*batch, strict=True), strict=True):
            column.append(pa.array(cells, TEXT))
    return [pa.chunked_array(column, TEXT) for column in chunks]


def named_width(row: Sequence[str]) -> int:
    """Return the length of a row without its trailing blank cells."""
    return max((place for place, cell in enumerate(row, 1) if cell.strip()), default=0)
