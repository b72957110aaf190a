"""Which figures of one item may be shown, given all that earlier releases showed.

A cell is everyone who answered the item, or those of them in one level of a variable.
"""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

LEAST_PEOPLE = 30
LEAST_CHANGE = 10
BANDS = (
    30,
    40,
    50,
    75,
    *(int(step * 10**power) for power in range(2, 8) for step in (1, 1.5, 2, 3, 5, 7.5)),
)

Key = tuple[str, str]
EVERYONE: Key = ("", "")


@dataclass(frozen=True)
class Cell:
    """`n` is exact, and never leaves the server. `figures` are None where they are hidden."""

    n: int
    figures: dict[str, Any] | None


Cells = dict[Key, Cell]


@dataclass(frozen=True)
class Earlier:
    """What a release showed of the item, and how many of each cell's people are in both."""

    cells: Cells
    common: Mapping[Key, int]

    def change(self, key: Key, now: Cells) -> int:
        """How many came or went. A cell may have been renamed, so then only newcomers count."""
        common = self.common.get(key, 0)
        before, after = (cells[key].n if key in cells else 0 for cells in (self.cells, now))
        return max(before - common, 0) + after - common

    def shown(self, key: Key) -> dict[str, Any] | None:
        return self.cells[key].figures if key in self.cells else None

    def has(self, variable: str) -> bool:
        return any(name == variable for name, _ in self.cells)


def band(count: float) -> int:
    """The lower edge of the band that a count is in; 0 under the least."""
    return (0, *BANDS)[bisect_right(BANDS, count)]


def band_label(edge: int) -> str:
    return f"{edge:,} to {BANDS[BANDS.index(edge) + 1] - 1:,}" if edge else f"under {LEAST_PEOPLE}"


def disclose(now: Cells, history: Sequence[Earlier]) -> tuple[Cells, bool]:
    """The cells as they may be shown, and whether they stand for the present people.

    `history`, oldest first, holds the releases for which that was so. Showing their figures again
    tells nobody anything new, so that is what a cell with nearly the same people does.
    """
    near = [past for past in history if past.change(EVERYONE, now) < LEAST_CHANGE]
    if near and near[-1].change(EVERYONE, now):
        return near[-1].cells, False
    shown = dict(near[-1].cells) if near else {EVERYONE: _if_large(now[EVERYONE])}
    if shown[EVERYONE].figures is None:
        return shown, True
    # With the very same people, only a variable that is new can be added.
    for variable in dict.fromkeys(name for name, _ in now if name):
        if not (near and near[-1].has(variable)):
            shown |= _levels(variable, now, [past for past in history if past.has(variable)])
    return shown, True


def _if_large(cell: Cell) -> Cell:
    return cell if cell.n >= LEAST_PEOPLE else replace(cell, figures=None)


def _levels(variable: str, now: Cells, history: Sequence[Earlier]) -> Cells:
    shown, fresh = {}, []
    for key in sorted((key for key in now if key[0] == variable), key=lambda key: now[key].n):
        near = [past for past in history if past.change(key, now) < LEAST_CHANGE]
        shown[key] = Cell(now[key].n, near[-1].shown(key)) if near else _if_large(now[key])
        if not near and shown[key].figures:
            fresh.append(key)
    # Everyone less the cells that are shown leaves the hidden and the blank, as one more cell.
    while fresh and _gives_away_the_rest(now, shown, fresh, history):
        key = fresh.pop(0)
        shown[key] = replace(now[key], figures=None)
    return {key: shown[key] for key in now if key in shown}


def _gives_away_the_rest(
    now: Cells, shown: Cells, fresh: Sequence[Key], history: Sequence[Earlier]
) -> bool:
    rest = now[EVERYONE].n - sum(cell.n for cell in shown.values() if cell.figures)
    changes = (
        past.change(EVERYONE, now) - sum(past.change(key, now) for key in fresh) for past in history
    )
    return 0 < rest < LEAST_PEOPLE or any(0 < change < LEAST_CHANGE for change in changes)
