"""Targets as a population table: a column for each variable, and one of counts or shares."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from tabular.errors import InputError
from tabular.folding import fold
from tabular.messages import listed, quoted
from tabular.reading import read_table
from tabular.table import Table

COLUMNS = ("variable", "level", "target")
AMOUNTS = ("target", "count", "freq", "n", "population", "share", "percent")


def read_target_table(path: Path, name: str | None = None) -> Table:
    """A file in either layout, as a table of `COLUMNS`."""
    try:
        return read_table(path, required=COLUMNS, name=name)
    except InputError as error:
        try:
            table = read_table(path, required=(), name=name)
        except InputError:
            raise error from None
        if joint := as_joint_margin(table):
            return joint
        raise


def as_joint_margin(table: Table) -> Table | None:
    """None unless this is a population table."""
    amounts = list(filter(None, map(table.find, AMOUNTS)))
    variables = [name for name in table.frame if name not in amounts]
    if table.find("variable") or table.find("level") or not (amounts and variables):
        return None
    if len(amounts) > 1:
        raise InputError(f"{table.name} has the columns {listed(amounts)}: keep one as the target.")
    for name in variables:
        for row, level in table.frame[name].drop_duplicates().items():
            if not level:
                raise table.error(row, f"{name} is blank, but each row needs all its levels.")
            # Summed over a variable, subtotals would count people twice.
            if fold(level) in ("total", "all", "sum") and len(variables) > 1:
                raise table.error(row, f"{name} {quoted(level)} marks a row of totals: remove it.")
    first, *others = (table.frame[name] for name in variables)
    levels = first.str.cat(others, sep=":") if others else first
    columns = ":".join(variables), levels, table.frame[amounts[0]]
    return replace(table, frame=pd.DataFrame(dict(zip(COLUMNS, columns, strict=True))))
