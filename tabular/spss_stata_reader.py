"""Read SPSS and Stata files, whose codes carry value labels."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyreadstat

from tabular import limits
from tabular.cells import Grid, cell_text, column_text
from tabular.header import Wanted


def read_spss(path: Path, wanted: Wanted) -> Grid:
    return _read(pyreadstat.read_sav, path, wanted)


def read_stata(path: Path, wanted: Wanted) -> Grid:
    return _read(pyreadstat.read_dta, path, wanted)


def _read(reader: Callable[..., Any], path: Path, wanted: Wanted) -> Grid:
    _, about = reader(str(path), metadataonly=True, user_missing=True)
    missing = about.missing_ranges
    rows = about.number_rows or 0
    limits.check_shape(wanted.file, rows, about.number_columns)
    size = rows * sum(about.variable_storage_width.values())
    limits.check_unpacked(wanted.file, size, limits.UNPACKED_BYTES)
    # pyreadstat blanks user-missing codes unless it is asked to keep them.
    frame, about = reader(str(path))
    columns, labels = [], {}
    for name in about.column_names:
        column = pa.Table.from_pandas(frame[[name]], preserve_index=False).column(0)
        if about.readstat_variable_types[name] == "float" and pa.types.is_floating(column.type):
            column = column.cast(pa.float32())
        own = about.variable_value_labels.get(name, {})
        columns.append(column_text(column, None if wanted.as_saved else own))
        labels[name] = {
            cell_text(code): label.strip()
            for code, label in own.items()
            if label.strip() and not _is_missing(code, missing.get(name, ()))
        }
    questions = {name: text for name, text in about.column_names_to_labels.items() if text}
    return Grid(about.column_names, columns, 1, questions=questions, labels=labels)


def _is_missing(code: Any, ranges: Sequence[Mapping[str, Any]]) -> bool:
    return any(
        isinstance(code, str) == isinstance(each["lo"], str) and each["lo"] <= code <= each["hi"]
        for each in ranges
    )
