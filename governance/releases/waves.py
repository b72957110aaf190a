"""Put waves in a release: their figures as cells, and the changes between those that are shown.

A change is worked out from two published cells and from nothing else, and its q from the published
changes alone. So it tells nobody anything that the release does not, whatever was hidden or
repeated.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from items.scales import AGREE
from tabular.smallest_cell import SMALLEST_CELL
from weighting.calibration.margins import BLANK
from weighting.dataset import DatasetItem, WaveCell
from weighting.estimation.changes import compared
from weighting.estimation.differences import q_values
from weighting.estimation.scores import Scale, scale_of
from weighting.estimation.subgroups import Grouping
from weighting.runs.membership import Membership

# Each figure whose change is given, with the start of that change's fields.
_MEASURES = {"mean": "", "agree": "agree_"}
_PARTS = ("change", "low", "high", "p", "q")
CHANGE_FIELDS = tuple(start + part for start in _MEASURES.values() for part in _PARTS)
# Exact degrees of freedom would give a cell's size away, and above these they matter little.
_DF_BANDS = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30)
# What rounding to two decimals adds to a figure's variance.
_ROUNDING = 0.01**2 / 12


def rounded_means(cell: WaveCell) -> dict[str, float | None]:
    """Return a wave's mean and share who agree as they may be shown, with their errors.

    A mean leaves out answers such as "Don't know", so it can rest on fewer people than its cell.
    """
    df = cell.get("df") if cell.get("mean_n", 0) >= SMALLEST_CELL else None

    def rounded(value: float | None, decimals: int) -> float | None:
        return None if value is None or df is None else round(value, decimals)

    return {
        "mean": rounded(cell.get("mean"), 2),
        "mean_se": rounded(cell.get("mean_se"), 3),
        "agree": rounded(cell.get("agree"), 2),
        "agree_se": rounded(cell.get("agree_se"), 3),
        "df": None if df is None else max(edge for edge in _DF_BANDS if edge <= df),
    }


def with_changes(
    records: Sequence[dict[str, Any]], items: Sequence[DatasetItem]
) -> list[dict[str, Any]]:
    """Give each item's record the changes between the waves that it shows."""
    found = [
        [_change(cells[earlier], cells[later], scale) for earlier, later in compared(len(cells))]
        if (scale := scale_of(item))
        else []
        for record, item in zip(records, items, strict=True)
        for cells in [[cell for cell in record["waves"] if cell["mean"] is not None]]
    ]
    for start in _MEASURES.values():
        tested = [change for own in found for change in own if change[f"{start}p"] is not None]
        adjusted = q_values(np.array([change[f"{start}p"] for change in tested]))
        for change, q in zip(tested, adjusted.tolist(), strict=True):
            change[f"{start}q"] = _significant_figures(q)
            change[f"{start}p"] = _significant_figures(change[f"{start}p"])
    return [record | {"changes": own} for record, own in zip(records, found, strict=True)]


def described(records: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Count, for the data card, the items shown in each wave and those that can be compared."""
    cells = sorted((cell["order"], cell["wave"]) for each in records for cell in each["waves"])
    return {
        "shown": [[wave, cells.count((order, wave))] for order, wave in dict.fromkeys(cells)],
        "compared": sum(bool(record["changes"]) for record in records),
    }


def pooled(people: Membership) -> Membership:
    """Return the people with margins over all waves, as the card and the model take them.

    A run's margins are by wave, and their targets would tell each wave's exact share of the people.
    """
    if not people.waves:
        return people
    (waves,) = people.waves
    starts = sorted((f"{wave}:" for wave in waves.levels), key=len, reverse=True)

    def own(level: str) -> str:
        return level.removeprefix(next(start for start in starts if level.startswith(start)))

    rows: dict[tuple[str, str], dict[str, Any]] = {}
    for row in people.levels:
        key = variable, level = row["variable"].partition(":")[2], own(row["level"])
        total = rows.setdefault(key, {"variable": variable, "level": level, "kept": row["kept"]})
        for share in {"sample", "target", "weighted"}.intersection(row):
            total[share] = total.get(share, 0) + row[share]
    margins = []
    for margin in people.margins:
        names = list(map(own, margin.levels))
        levels = [name for name in dict.fromkeys(names) if name != BLANK]
        # A blank has the code −1, so it takes the last entry.
        places = np.array([*(-1 if name == BLANK else levels.index(name) for name in names), -1])
        margins.append(Grouping(margin.variable.partition(":")[2], levels, places[margin.codes]))
    return replace(people, margins=margins, levels=list(rows.values()))


def _change(earlier: Mapping[str, Any], later: Mapping[str, Any], scale: Scale) -> dict[str, Any]:
    """Compare two waves by Welch's t, as independent samples: nobody is in both."""
    found = {"from_wave": earlier["wave"], "to_wave": later["wave"], **dict.fromkeys(CHANGE_FIELDS)}
    for name, start in _MEASURES.items():
        if earlier[name] is None or later[name] is None:
            continue
        parts = _variances((earlier, later), name, scale)
        variance = float(parts.sum())
        df = variance**2 / (parts**2 / [earlier["df"], later["df"]]).sum()
        change, error = later[name] - earlier[name], math.sqrt(variance)
        margin = float(special.stdtrit(df, 0.975)) * error
        ends = {"change": change, "low": change - margin, "high": change + margin}
        found |= {start + part: round(value, 2) + 0.0 for part, value in ends.items()}
        found[f"{start}p"] = float(2 * special.stdtr(df, -abs(change) / error))
    return found


def _variances(cells: Sequence[Mapping[str, Any]], name: str, scale: Scale) -> np.ndarray:
    """Return the variance of each wave's figure, taking no wave's answers to vary less than all's.

    Thirty people who happen to agree would otherwise seem to have no error.
    """
    errors, sizes = (np.array([c[key] for c in cells]) for key in (f"{name}_se", "effective_n"))
    numbers = np.array(scale.numbers) if name == "mean" else np.equal(scale.sides, AGREE)
    counts = ~np.isnan(numbers)
    shares = np.array([cell["shares"] for cell in cells])[:, counts]
    shares = shares / shares.sum(axis=1, keepdims=True).clip(min=0.01)
    spreads = shares @ numbers[counts] ** 2 - (shares @ numbers[counts]) ** 2
    lacking = (np.average(spreads, weights=sizes) - spreads).clip(min=0)
    return errors**2 + lacking / sizes + _ROUNDING


def _significant_figures(value: float) -> float:
    return float(f"{value:.3g}")
