"""Choose the cells to draft next, their examples, and the slot for the counted pole."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from items.dilemmas.grid import LABELS, Cell, Grid, key_of
from items.dilemmas.rows import Dilemma

EXAMPLES = 3
_NEARNESS = {"facet": 8, "axis": 4, "role": 2, "domain": 1}


def by_cell(grid: Grid, dilemmas: Iterable[Dilemma]) -> dict[Cell, list[Dilemma]]:
    """Return every cell, with its dilemmas. Those outside the grid are left out."""
    cells: dict[Cell, list[Dilemma]] = {cell: [] for cell in grid.cells}
    for dilemma in dilemmas:
        if cell := grid.cell_of(dilemma.details):
            cells[cell].append(dilemma)
    return cells


def spread(grid: Grid, empty: Iterable[Cell], filled: Iterable[Cell]) -> Iterator[Cell]:
    """Yield the empty cells, each next where its labels and their pairs have fewest dilemmas."""

    def traits(cell: Cell) -> list[object]:
        labels = grid.respelt(cell._asdict()).items()
        return [*labels, *combinations(labels, 2)]

    taken = Counter(trait for cell in filled for trait in traits(cell))
    waiting = [(0, place, cell, traits(cell)) for place, cell in enumerate(empty)]
    while waiting:
        known, place, cell, its = heapq.heappop(waiting)
        # Counts only grow, so a cell whose count still holds is the least crowded.
        if (crowding := sum(taken[trait] for trait in its)) > known:
            heapq.heappush(waiting, (crowding, place, cell, its))
        else:
            taken.update(its)
            yield cell


def examples_for(labels: Mapping[str, str], approved: Sequence[Dilemma]) -> list[Dilemma]:
    """Return the approved dilemmas that share most with these labels, to show to the model."""

    def nearness(dilemma: Dilemma) -> int:
        return sum(_NEARNESS[label] for label in _shared(labels, dilemma))

    return heapq.nlargest(EXAMPLES, (each for each in approved if each.pole), key=nearness)


def slot_for(labels: Mapping[str, str], others: Iterable[Dilemma]) -> int:
    """Return the slot that holds the counted pole less often on this axis.

    If the two are level, dilemmas of the same facet, role or domain decide.
    """
    on_axis = elsewhere = 0
    for other in others:
        if other.pole:
            lean, shared = 1 if other.pole == 1 else -1, _shared(labels, other)
            on_axis += lean * ("axis" in shared)
            elsewhere += lean * len(shared)
    return 2 if (on_axis, elsewhere) > (0, 0) else 1


def _shared(labels: Mapping[str, str], other: Dilemma) -> list[str]:
    return [name for name in LABELS if key_of(labels[name]) == key_of(other.details.get(name, ""))]
