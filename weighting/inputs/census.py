"""Read targets whose numbers stand in a table of the US Census Bureau."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from tabular import survey_tools
from tabular.errors import InputError
from tabular.label_match import fold
from tabular.messages import flag, listed, message, quoted
from tabular.table import Table
from weighting.inputs import census_view
from weighting.inputs.targets import read_target_table

_COLUMN = re.compile(r"[A-Za-z]\w*\d\w*")
_NO_ESTIMATE = re.compile(r"margin of error|annotation", re.IGNORECASE)
_AREA_NAMES = ("NAME", "GEO.display-label")


def read_targets(path: Path, census: Path | None, area: str | None) -> Table:
    """Read the targets file.

    With `census`, a target may name its columns, as in `DP05_0009E + DP05_0010E`, or
    the rows of a table view, as in `row 11 + row 12`.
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
            if ("_" in cell or census_view.ROW.match(cell)) and _columns_in(cell):
                raise table.error(
                    place,
                    f"target {quoted(cell)} is not a number. If it names a Census table's "
                    "columns, give that table as --census, with an --area.",
                )
        return table
    export = survey_tools.read_export(census, landmarks=[census_view.LABELS])
    if export.tool == survey_tools.CENSUS:
        estimate = partial(_estimate, export, _row_of(export, area))
        return _with_estimates(table, export.table, estimate)
    if not export.table.find(census_view.LABELS):
        raise InputError(
            f"{census.name} is not a Census table: it has no column GEO_ID, GEO.id or "
            f"{census_view.LABELS}. On data.census.gov, download the table as ZIP or CSV."
        )
    if not (columns := census_view.columns_for(export.table, area)):
        names = (name.partition("!!")[0] for name in census_view.areas(export.table).values())
        raise _no_single_area(export.table, area, list(dict.fromkeys(names)))
    view = census_view.TableView(export.table, columns)
    return replace(_with_estimates(table, view.table, view.estimate), notes=view.notes())


def _as_census(path: Path) -> InputError | None:
    try:
        export = survey_tools.read_export(path, landmarks=[census_view.LABELS])
    except InputError:
        return None
    if export.table.find(census_view.LABELS):
        return InputError(
            f"{path.name} is a Census table: give it as --census, and as --targets a table of "
            "variable, level and target in which each target names the Census rows to add up, "
            "such as sex,Male,row 4."
        )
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
    raise _no_single_area(table, area, list(names))


def _no_single_area(table: Table, area: str | None, names: list[str]) -> InputError:
    like = [name for name in names if fold(area or "") in fold(name)] or names
    found = "no single area called " + quoted(area) if area else f"{len(names):,} areas"
    return InputError(f"{table.name} has {found}; choose one with --area, among {listed(like)}.")


def _columns_in(cell: str) -> list[str]:
    names = [name.strip() for name in cell.split("+")]
    are_names = all(_COLUMN.fullmatch(name) or census_view.ROW.fullmatch(name) for name in names)
    return names if are_names else []


def _estimate(export: survey_tools.Export, row: int, name: str) -> tuple[int, str]:
    table = export.table
    if (column := table.find(name)) is None:
        raise InputError(f"{table.name} has no column {quoted(name)}.")
    if _NO_ESTIMATE.search(label := export.questions.get(column, "")):
        raise InputError(f"{column} is not an estimate, but {quoted(label)}.")
    return row, table.frame.loc[row, column]


def _with_estimates(
    targets: Table, census: Table, estimate: Callable[[str], tuple[int, str]]
) -> Table:
    """Put sums in place of the names in the targets. `estimate` gives a name's row and cell."""

    def number(place: int, name: str) -> float:
        try:
            row, value = estimate(name)
        except InputError as error:
            raise targets.error(place, str(error)) from None
        # The Bureau writes (X), N, null, stars or a large negative number for no estimate.
        if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
            raise census.error(row, f"{name} is {quoted(value)}, so it gives no target here.")
        return float(value)

    cells = targets.frame["target"].copy()
    for place, cell in targets.frame["target"].items():
        if names := _columns_in(cell):
            cells[place] = f"{sum(number(place, name) for name in names):.15g}"
    return replace(targets, frame=targets.frame.assign(target=cells))
