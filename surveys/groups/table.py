"""Read and write named groups as a table, with a row for each level that counts."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from surveys.groups.definition import ALL, ANY, MOST_GROUPS, Definition, require_free_name
from tabular.errors import InputError
from tabular.header import name_key
from tabular.label_match import fold, fold_code
from tabular.messages import quoted
from tabular.table import Table

COLUMNS: dict[str, Any] = {
    "required": ("group", "variable", "level"),
    "optional": ("match", "target"),
}
_MATCHES = {ANY: ANY, "or": ANY, ALL: ALL, "and": ALL}

Value = TypeVar("Value")


def groups_frame(definitions: Iterable[Definition]) -> pd.DataFrame:
    rows = [
        (each.name, variable, level, each.match, str(each.target or ""))
        for each in definitions
        for variable, levels in each.levels.items()
        for level in levels
    ]
    return pd.DataFrame(rows, columns=[*COLUMNS["required"], *COLUMNS["optional"]])


def parse_groups(table: Table) -> list[Definition]:
    """Return a table's groups. A group's `match` and `target` may stand in any one of its rows."""
    if table.frame.empty:
        raise InputError(f"{table.name} has no groups.")
    for column in COLUMNS["required"]:
        if (is_blank := table.column(column) == "").any():
            raise table.error(is_blank.idxmax(), f"{column} is blank, but every row needs one")
    groups = table.frame.groupby(table.column("group").astype(str).map(name_key), sort=False)
    if len(groups) > MOST_GROUPS:
        raise InputError(f"{table.name} has {len(groups):,} groups, but may have {MOST_GROUPS}.")
    return [_definition(replace(table, frame=rows)) for _, rows in groups]


def _definition(rows: Table) -> Definition:
    name, first = " ".join(rows.column("group").iloc[0].split()), rows.frame.index[0]
    spellings: dict[str, str] = {}
    levels: dict[str, dict[str, str]] = {}
    for variable, level in zip(rows.column("variable"), rows.column("level"), strict=True):
        own = levels.setdefault(spellings.setdefault(name_key(variable), variable), {})
        own.setdefault(fold_code(level), level)
    match = _agreed(rows, "match", _matches(rows))
    if match is None and len(levels) > 1:
        raise rows.error(
            first,
            f"{quoted(name)} has several variables, so its column match must say whether a person "
            f"needs {ANY} or {ALL} of them",
        )
    target = _agreed(rows, "target", _targets(rows))
    try:
        require_free_name(name, levels, "one of its variables")
        chosen = {variable: list(own.values()) for variable, own in levels.items()}
        return Definition(name, chosen, match or ANY, target)
    except InputError as error:
        raise rows.error(first, str(error)) from None


def _matches(rows: Table) -> dict[int, str]:
    said = {row: text for row, text in _cells(rows, "match").items() if text}
    for row, text in said.items():
        if fold(text) not in _MATCHES:
            raise rows.error(row, f"match is {quoted(text)}, but it must be {ANY} or {ALL}")
    return {row: _MATCHES[fold(text)] for row, text in said.items()}


def _targets(rows: Table) -> dict[int, float]:
    cells = _cells(rows, "target")
    numbers = rows.numbers("target") if cells else ()
    said = {row: float(n) for row, n in zip(cells, numbers, strict=True) if not np.isnan(n)}
    for row, share in said.items():
        if not 0 < share < 1:
            raise rows.error(
                row,
                f"target is {quoted(cells[row])}, but it must be a share of the population, such "
                "as 0.07 or 7%, or blank",
            )
    return said


def _cells(rows: Table, column: str) -> dict[int, str]:
    return rows.column(column).to_dict() if rows.find(column) else {}


def _agreed(rows: Table, column: str, said: dict[int, Value]) -> Value | None:
    """Return the one value that a group's rows give in a column, if they give any."""
    first = min(said, default=0)
    for row, value in said.items():
        if value != said[first]:
            raise rows.error(row, f"{column} differs from that of the same group in row {first}")
    return said.get(first)
