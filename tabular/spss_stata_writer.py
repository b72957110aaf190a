"""Write SPSS and Stata files, whose variables and codes carry labels."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.io.stata import StataWriterUTF8

from tabular.cells import column_text
from tabular.errors import InputError
from tabular.header import name_key
from tabular.messages import quoted, row_error

NAME_LENGTH = 32
MOST_VALUE_LABELS = 65_536
STATA_VARIABLES = 32_767
SPSS_TEXT_BYTES = 32_767
# A longer text is stored apart from its row, as a strL.
STATA_TEXT_BYTES = 2_045

# Codes with gaps would otherwise become doubles, at several times the memory.
_CODES = {pa.int8(): pd.Int8Dtype(), pa.int32(): pd.Int32Dtype()}
# The numbers that Stata's smallest type holds. The next one stands for a missing number.
_STATA_BYTES = range(-127, 101)
_MISSING_BYTE = pa.scalar(_STATA_BYTES.stop, pa.int8())
# The number that an SPSS file holds for a missing one.
_SYSTEM_MISSING = -sys.float_info.max
_LEGAL = re.compile(r"[A-Za-z]([A-Za-z0-9_]*[A-Za-z0-9])?")
_RESERVED = re.compile(
    "all|and|by|eq|ge|gt|le|lt|ne|not|or|to|with"  # SPSS
    r"|byte|double|float|if|in|int|long|strl|str\d.*|using"  # Stata
    "|break|else|false|for|function|inf|na|nan|next|null|repeat|true|while",  # R
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Labels:
    """Say, by column name, what each variable holds and what its codes stand for."""

    title: str = ""
    variables: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[str, Mapping[int, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Room:
    """Limit the longest label of one kind. Bytes are those of UTF-8."""

    characters: int
    size: int

    def holds(self, text: str) -> bool:
        return len(text) <= self.characters and len(text.encode()) <= self.size

    def fit(self, text: str) -> str:
        if self.holds(text):
            return text
        start = text[: self.characters - 1].encode()[: self.size - len("…".encode())]
        return start.decode(errors="ignore") + "…"


@dataclass(frozen=True)
class Dialect:
    title: Room
    variable: Room
    value: Room


LABELLED = {
    ".sav": Dialect(Room(64, 64), Room(255, 255), Room(120, 120)),
    ".dta": Dialect(Room(80, 240), Room(80, 240), Room(32_000, 32_000)),
}


def legal_names(wanted: Iterable[str]) -> list[str]:
    """Return a distinct name for each text, which SPSS, Stata and R all accept.

    Names that are legal already come first, in their order. The others take a digest of their
    own text where they need one, so that a name does not depend on how many went before it.
    """
    texts = list(wanted)
    names, taken = [""] * len(texts), set()
    stems = list(map(_respelled, texts))
    for place in sorted(range(len(texts)), key=lambda at: stems[at] != texts[at]):
        name = stem = stems[place]
        seed = texts[place]
        is_whole = len(name) <= NAME_LENGTH and seed.isascii()
        while not is_whole or name_key(name) in taken:
            seed, is_whole = sha256(seed.encode()).hexdigest(), True
            name = f"{stem[: NAME_LENGTH - 7].rstrip('_')}_{seed[:6]}"
        taken.add(name_key(name))
        names[place] = name
    return names


def _respelled(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    name = re.sub(r"\W+", "_", plain).strip("_")
    return (
        name
        if _LEGAL.fullmatch(name) and not _RESERVED.fullmatch(name)
        else f"v_{name}".rstrip("_")
    )


def write_labelled(table: pa.Table, path: Path, labels: Labels) -> None:
    """Write an SPSS or Stata file, as the suffix of `path` asks.

    Labels that are too long are shortened. Names and cells are kept as they are, or refused.
    """
    dialect, names = LABELLED[path.suffix.lower()], table.column_names
    is_spss = path.suffix.lower() == ".sav"
    if not is_spss and len(names) > STATA_VARIABLES:
        raise InputError(
            f"{path.name} would have {len(names):,} variables, and Stata's limit is "
            f"{STATA_VARIABLES:,}; choose another format."
        )
    for name, legal in zip(names, legal_names(names), strict=True):
        if name != legal:
            raise InputError(f"{path.name} cannot have a variable {quoted(name)}; rename it.")
    columns = {name: _storable(column) for name, column in zip(names, table.columns, strict=True)}
    fitted = Labels(
        dialect.title.fit(labels.title),
        {name: dialect.variable.fit(labels.variables.get(name, "")) for name in names},
        {name: _fitted(values, dialect.value) for name, values in labels.values.items() if values},
    )
    (_write_spss if is_spss else _write_stata)(pa.table(columns), path, fitted)


def _write_spss(table: pa.Table, path: Path, labels: Labels) -> None:
    # Few commands write this format, and the others should not wait for this to load.
    import pyreadstat

    for name, row in _texts_over(SPSS_TEXT_BYTES, table).items():
        message = f"{name} is over SPSS's {SPSS_TEXT_BYTES:,} bytes; choose another format"
        raise row_error(path.name, row + 1, message)
    pyreadstat.write_sav(
        pd.DataFrame(
            dict(zip(table.column_names, map(_spss_cells, table.columns), strict=True)), copy=False
        ),
        path,
        file_label=labels.title,
        column_labels=[label or None for label in labels.variables.values()],
        variable_value_labels=dict(labels.values),  # type: ignore[arg-type]
        variable_format={
            each.name: "F8.0" for each in table.schema if pa.types.is_integer(each.type)
        },
        row_compress=True,
    )


def _spss_cells(column: pa.ChunkedArray) -> np.ndarray:
    """Return a column as SPSS stores it: as text, or as doubles without NaN.

    In a column that has gaps, pyreadstat asks pandas about every cell, which is slow.
    """
    if pa.types.is_large_string(column.type):
        return column.to_numpy()
    numbers = column.to_numpy().astype(float, copy=False)
    return np.where(np.isnan(numbers), _SYSTEM_MISSING, numbers)


class _StataWriter(StataWriterUTF8):
    """Write a table as pandas does, but spare its columns of small codes pandas' own checks.

    Those are made one column at a time, and would take most of the time for a wide table.
    """

    def __init__(self, path: Path, table: pa.Table, **options: Any) -> None:
        self._names = table.column_names
        codes = {
            name: cells
            for name, column in zip(self._names, table.columns, strict=True)
            if (cells := _as_bytes(column)) is not None
        }
        self._codes = pd.DataFrame(codes, index=range(table.num_rows))
        rest = table.select([place for place, name in enumerate(self._names) if name not in codes])
        super().__init__(path, rest.to_pandas(types_mapper=_CODES.get), **options)

    def _check_column_names(self, data: pd.DataFrame) -> pd.DataFrame:
        """Keep names such as `class`, which only Mata reserves."""
        return data

    def _replace_nans(self, data: pd.DataFrame) -> pd.DataFrame:
        """End the checks, and put the codes back in their places."""
        return pd.concat([super()._replace_nans(data), self._codes], axis="columns")[self._names]


def _as_bytes(column: pa.ChunkedArray) -> np.ndarray | None:
    """Return a column of small codes as Stata stores it, or None for any other column."""
    if column.type != pa.int8():
        return None
    cells = column.fill_null(_MISSING_BYTE).to_numpy()
    outside = (cells < _STATA_BYTES.start) | (cells >= _STATA_BYTES.stop)
    return cells if np.count_nonzero(outside) == column.null_count else None


def _write_stata(table: pa.Table, path: Path, labels: Labels) -> None:
    """Write with pandas, which gives each set of value labels its variable's name.

    pyreadstat appends a number to that name. The result can be too long for the format, or be the
    name of another variable's set, whose labels the codes then get.
    """
    _StataWriter(
        path,
        table,
        write_index=False,
        version=118,
        data_label=labels.title,
        variable_labels=dict(labels.variables),
        value_labels=dict(labels.values),
        convert_strl=list(_texts_over(STATA_TEXT_BYTES, table)),
    ).write_file()


def _storable(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Both formats hold only text and doubles, which would round a long id."""
    if pa.types.is_floating(column.type):
        return column
    if pa.types.is_integer(column.type):
        if column.type.bit_width < 64:
            return column
        ends = pc.min_max(column).as_py().values()
        if all(abs(end or 0) <= 2**53 for end in ends):
            return column
    return column_text(column)


def _texts_over(size: int, table: pa.Table) -> dict[str, int]:
    """Return, for each column with a text of more than `size` bytes, the first row of one."""
    rows = {
        name: pc.index(pc.greater(pc.binary_length(column), size), True).as_py()
        for name, column in zip(table.column_names, table.columns, strict=True)
        if pa.types.is_large_string(column.type)
    }
    return {name: row for name, row in rows.items() if row >= 0}


def _fitted(values: Mapping[int, str], room: Room) -> dict[int, str]:
    """R and pandas tell codes apart by their labels, so shortening must not make two alike."""
    fitted = {code: room.fit(label) for code, label in values.items()}
    if len(set(fitted.values())) < len(set(values.values())):
        return {code: room.fit(f"{code}: {label}") for code, label in values.items()}
    return fitted
