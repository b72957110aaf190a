"""Write SPSS and Stata files, whose variables and codes carry labels."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tabular.cells import column_text
from tabular.errors import InputError
from tabular.header import name_key
from tabular.messages import quoted, row_error

NAME_LENGTH = 32
MOST_VALUE_LABELS = 65_536
STATA_VARIABLES = 32_767
SPSS_TEXT_BYTES = 32_767

# Codes with gaps would otherwise become doubles, at several times the memory.
_CODES = {pa.int8(): pd.Int8Dtype(), pa.int32(): pd.Int32Dtype()}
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
    for place in sorted(range(len(texts)), key=lambda at: _respelled(texts[at]) != texts[at]):
        name = stem = _respelled(texts[place])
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
    # Most commands write neither format, and should not wait for this to load.
    import pyreadstat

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
    if is_spss:
        _check_lengths(columns, path.name)
    frame = pa.table(columns).to_pandas(types_mapper=_CODES.get)
    described: dict[str, Any] = {
        "file_label": dialect.title.fit(labels.title),
        "column_labels": [dialect.variable.fit(labels.variables.get(n, "")) or None for n in names],
        "variable_value_labels": {
            name: _fitted(values, dialect.value) for name, values in labels.values.items() if values
        },
    }
    if is_spss:
        whole = {name: "F8.0" for name in names if pa.types.is_integer(columns[name].type)}
        pyreadstat.write_sav(frame, path, row_compress=True, variable_format=whole, **described)
    else:
        pyreadstat.write_dta(frame, path, version=14, **described)


def _storable(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Both formats hold only text and doubles, which would round a long id."""
    if pa.types.is_floating(column.type):
        return column
    if pa.types.is_integer(column.type):
        ends = pc.min_max(column).as_py().values()
        if all(abs(end or 0) <= 2**53 for end in ends):
            return column
    return column_text(column)


def _check_lengths(columns: Mapping[str, pa.ChunkedArray], file: str) -> None:
    for name, column in columns.items():
        if pa.types.is_large_string(column.type):
            row = pc.index(pc.greater(pc.binary_length(column), SPSS_TEXT_BYTES), True).as_py()
            if row >= 0:
                message = f"{name} is over SPSS's {SPSS_TEXT_BYTES:,} bytes; choose another format"
                raise row_error(file, row + 1, message)


def _fitted(values: Mapping[int, str], room: Room) -> dict[int, str]:
    """R and pandas tell codes apart by their labels, so shortening must not make two alike."""
    fitted = {code: room.fit(label) for code, label in values.items()}
    if len(set(fitted.values())) < len(set(values.values())):
        return {code: room.fit(f"{code}: {label}") for code, label in values.items()}
    return fitted
