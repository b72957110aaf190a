"""Choose the shares of each margin's levels that a release shows, in the sample and once weighted.

A margin's shares are of the people in its levels that have a population figure, as the population's
own are. Whoever left it blank is outside that base, and the size of the base is never published.
So no subtraction gives the blanks, and no level has to be hidden to cover for them.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from governance.releases.differences import fewest_isolated
from governance.releases.disclosure import EVERYONE, Cell, Cells, Figures, Key
from governance.releases.figures import SAMPLE, WEIGHTS, Basis, Comparison, Past, Shown
from tabular.smallest_cell import SMALLEST_CELL
from weighting.estimation.subgroups import Grouping

_COLUMNS = {SAMPLE: "sample", WEIGHTS: "weighted"}
Members = Mapping[Key, np.ndarray]


def key_of(column: str, variable: str) -> str:
    """Return the key under which the ledger keeps one column of a margin's table."""
    return f"{column}:{variable}"


def choose(comparison: Comparison, sample: Shown, version: int) -> dict[str, Shown]:
    """Return both columns of every margin, by `key_of`.

    `sample` is what the release shows of the whole sample. While that repeats an earlier release's
    figures for slightly different people, no level gets a new share.
    """
    whole, everyone = sample.cells.get(EVERYONE), len(comparison.basis.people.ids)
    may_renew = whole is not None and (whole.source == version or whole.n == everyone)
    chosen: dict[str, Shown] = {}
    others: list[Members] = []
    for variable in (margin.variable for margin in comparison.basis.pooled.margins):
        basis = _within(comparison.basis, variable)
        history = [_past_within(past, variable) for past in comparison.history]
        own, members = replace(comparison, basis=basis, history=history), _members(basis)
        columns = {}
        for column in _COLUMNS:
            figures = _figures(basis, column, version)
            cells = own.of(column, figures if may_renew else {EVERYONE: figures[EVERYONE]}).cells
            columns[column] = _on_one_base(cells, figures, members, version)
        safe = _apart_from(others, columns[SAMPLE], members, version)
        for column, cells in columns.items():
            shown = {key: cell for key, cell in cells.items() if key in safe}
            chosen[key_of(column, variable)] = Shown("", None, shown)
        others.append({key: members[key] for key in (EVERYONE, *safe)})
    return chosen


def newest(shown: Shown) -> dict[str, Cell]:
    """Return a column's cells by level, from the one release that gave the newest of them.

    Shares from two releases are of different people, and would not add up.
    """
    cells = {level: cell for (variable, level), cell in shown.cells.items() if variable}
    source = max((cell.source for cell in cells.values()), default=0)
    return {level: cell for level, cell in cells.items() if cell.source == source}


def _within(basis: Basis, variable: str) -> Basis:
    """Narrow a basis to one margin, and to the people in its levels with a population figure."""
    people = basis.pooled
    rows = [row for row in people.levels if row["variable"] == variable and not row["kept"]]
    levels, codes = [row["level"] for row in rows], np.full(len(people.ids), -1)
    for margin in (each for each in people.margins if each.variable == variable):
        for code, level in enumerate(levels):
            codes[margin.codes == margin.levels.index(level)] = code
    ids, margins = np.where(codes >= 0, people.ids, ""), [Grouping(variable, levels, codes)]
    return Basis(replace(people, ids=ids, margins=margins, levels=rows, waves=[]), basis.weighting)


def _members(basis: Basis) -> Members:
    ids = basis.people.ids
    return basis.members(None, np.where(ids != "", np.arange(len(ids)), -1))


def _figures(basis: Basis, column: str, version: int) -> dict[Key, Figures]:
    rows, share, source = basis.people.levels, _COLUMNS[column], {"figures_from": version}
    total = sum(row[share] for row in rows)
    return {EVERYONE: source} | {
        (row["variable"], row["level"]): {"percent": round(100 * row[share] / total)} | source
        for row in rows
    }


def _past_within(past: Past, variable: str) -> Past:
    basis = _within(past.basis, variable)
    keys = {column: key_of(column, variable) for column in _COLUMNS}
    items = {column: past.items[key] for column, key in keys.items() if key in past.items}
    if not items and SAMPLE in past.items:
        items = {SAMPLE: Shown("", None, _restated(past.items[SAMPLE].cells, _members(basis)))}
    return Past(past.version, basis, items)


def _restated(of_everyone: Cells, members: Members) -> Cells:
    """Restate the shares that an older release gave of everyone, from the sizes of its cells."""
    cells = {key: cell for key, cell in of_everyone.items() if key != EVERYONE and key in members}
    if not cells:
        return {}
    hidden = _count_outside(cells, members)
    total = hidden + sum(cell.n for cell in cells.values())
    if 0 < hidden < SMALLEST_CELL:
        del cells[min(cells, key=lambda key: cells[key].n)]
    whole = Cell({"figures_from": of_everyone[EVERYONE].source}, total, total, 1, 1)
    return {EVERYONE: whole} | {
        key: replace(
            cell, figures={"percent": round(100 * cell.n / total), "figures_from": cell.source}
        )
        for key, cell in cells.items()
    }


def _on_one_base(
    cells: Cells, figures: Mapping[Key, Figures], members: Members, version: int
) -> Cells:
    """Where some levels have new shares, renew those that hold as many people as before."""
    fresh = [key for key, cell in cells.items() if key != EVERYONE and cell.source == version]
    same = [key for key, cell in cells.items() if key != EVERYONE and cell.n == members[key].sum()]
    if not fresh or 0 < _count_outside({*fresh, *same}, members) < SMALLEST_CELL:
        return cells
    return cells | {key: replace(cells[key], figures=figures[key]) for key in same}


def _apart_from(others: list[Members], cells: Cells, members: Members, version: int) -> Cells:
    """Hide each new share that would give a few people away, beside those of another margin.

    That happens where levels nest, as towns do in a county.
    """
    shown = {key: cell for key, cell in cells.items() if key == EVERYONE or cell.source != version}
    for key in sorted(cells.keys() - shown.keys(), key=lambda key: (-cells[key].n, key)):
        known = [members[each] for each in shown]
        if not any(_narrows(other, members[key], known, members[EVERYONE]) for other in others):
            shown[key] = cells[key]
    return shown


def _narrows(other: Members, cell: np.ndarray, known: list[np.ndarray], base: np.ndarray) -> bool:
    """Tell whether another margin's cells leave fewer people of `cell` than its own margin's do.

    Only people in both bases count, since nobody is told how many are outside either.
    """
    both = base & other[EVERYONE]

    def fewest(rows: list[np.ndarray]) -> int:
        marks = np.array(rows, float)[:, both]
        return fewest_isolated(cell[both].astype(float), marks, SMALLEST_CELL - 1)

    if both.sum() <= SMALLEST_CELL:
        return False
    left = fewest([*known, *other.values()])
    return 0 < left < SMALLEST_CELL and left < fewest(known)


def _count_outside(keys: Iterable[Key], members: Members) -> int:
    return int(members[EVERYONE].sum() - sum(members[key].sum() for key in keys))
