"""Read targets whose numbers stand in a table of the US Census Bureau."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from tabular import survey_tools
from tabular.errors import InputError
from tabular.label_match import fold
from tabular.messages import flag, listed, message, quoted
from tabular.table import Table
from weighting.inputs.targets import read_target_table

_COLUMN = re.compile(r"[A-Za-z]\w*\d\w*")
_NO_ESTIMATE = re.compile(r"margin of error|annotation", re.IGNORECASE)
_AREA_NAMES = ("NAME", "GEO.display-label")


def read_targets(path: Path, census: Path | None, area: str | None) -> Table:
    """Read the targets file.

    With `census`, a target may name its columns, as in `DP05_0009E + DP05_0010E`.
    """
    try:
        table = read_target_table(path)
    except InputError as error:
        raise _as_census(path) or error from None
    if census is None:
        if area:
            raise InputError(
                message(
                    "An area",
                    flag("--area"),
                    " is of use only with a Census table",
                    flag("--census"),
                    ".",
                )
            )
        for place, cell in table.frame["target"].items():
            if "_" in cell and _columns_in(cell):
                raise table.error(
                    place,
                    f"target {quoted(cell)} is not a number. If it names a Census table's "
                    "columns, give that table as --census, with an --area.",
                )
        return table
    export = survey_tools.read_export(census)
    if export.tool != survey_tools.CENSUS:
        raise InputError(f"{census.name} is not a Census table: it has no column GEO_ID or GEO.id.")
    row = _row_of(export, area)
    cells = {place: _looked_up(table, place, export, row) for place in table.frame.index}
    return replace(table, frame=table.frame.assign(target=pd.Series(cells, dtype="str")))


def _as_census(path: Path) -> InputError | None:
    try:
        export = survey_tools.read_export(path)
    except InputError:
        return None
    if export.tool != survey_tools.CENSUS:
        return None
    men = (c for c, text in export.questions.items() if re.fullmatch(r"Estimate.*\bMale:?", text))
    example = f", such as sex,Male,{column}" if (column := next(men, None)) else ""
    return InputError(
        f"{path.name} is a Census table, with a row for each area: give it as --census with an "
        f"--area, and as --targets a table of variable, level and target in which each target "
        f"names the Census columns to add up{example}."
    )


def _row_of(export: survey_tools.Export, area: str | None) -> int:
    table = export.table
    ids = table.frame[export.id_column]
    names = table.frame[next(filter(None, map(table.find, _AREA_NAMES)), ids.name)]
    key = fold(area or "")
    rows = ids.index[(names.map(fold) == key) | (ids.map(fold) == key)] if area else ids.index
    if len(rows) == 1:
        return rows[0]
    like = [name for name in names if key in fold(name)] or names
    found = "no single area called " + quoted(area) if area else f"{len(rows):,} areas"
    raise InputError(f"{table.name} has {found}; choose one with --area, among {listed(like)}.")


def _columns_in(cell: str) -> list[str]:
    names = [name.strip() for name in cell.split("+")]
    return names if all(map(_COLUMN.fullmatch, names)) else []


def _looked_up(targets: Table, place: int, export: survey_tools.Export, row: int) -> str:
    cell, table = targets.frame.loc[place, "target"], export.table
    if not (names := _columns_in(cell)):
        return cell
    total = 0.0
    for name in names:
        if (column := table.find(name)) is None:
            raise targets.error(place, f"{table.name} has no column {quoted(name)}.")
        if _NO_ESTIMATE.search(label := export.questions.get(column, "")):
            raise targets.error(place, f"{column} is not an estimate, but {quoted(label)}.")
        value = table.frame.loc[row, column]
        # The Bureau writes (X), N, null, stars or a large negative number for no estimate.
        if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
            raise table.error(row, f"{column} is {quoted(value)}, so it gives no target here.")
        total += float(value)
    return f"{total:.15g}"
