"""Find what is wrong with the labels of dilemmas."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from items.dilemmas.grid import DASH, LABELS, Grid, axis_of, key_of
from items.dilemmas.rows import Dilemma
from tabular.messages import quoted


def faults_of(details: Mapping[str, str], grid: Grid) -> Iterator[str]:
    """Yield a sentence for each way in which one dilemma's labels do not fit the grid."""
    if lacking := [name for name in ("pole", *LABELS) if name not in details]:
        *most, last = lacking
        yield f"No {', '.join(most)}{' or ' * bool(most)}{last} is given."
    for label in LABELS:
        if not (said := details.get(label)):
            continue
        if not (spelling := grid.spelling(label, said)):
            yield f"The grid has no {label} {quoted(said)}."
        elif spelling != said:
            yield f"The {label} {quoted(said)} is spelt {quoted(spelling)} in the grid."
    axis, facet = details.get("axis"), grid.facet(details.get("facet", ""))
    if axis and facet and key_of(axis) != key_of(facet.axis):
        yield f"The facet {quoted(facet.name)} is on {quoted(facet.axis)}, not {quoted(axis)}."
    if axis and not grid.spelling("axis", axis) and axis_of(axis) != axis:
        yield f"The axis {quoted(axis)} is not spelt uncounted{DASH}counted, with an en dash."


def faults(dilemmas: Iterable[Dilemma], grid: Grid) -> dict[str, list[Dilemma]]:
    """Return each fault of the labels, with the dilemmas that have it."""
    found = defaultdict(list)
    for dilemma in dilemmas:
        for fault in faults_of(dilemma.details, grid):
            found[fault].append(dilemma)
    return dict(found)


def spellings(dilemmas: Iterable[Dilemma]) -> list[tuple[str, dict[str, int]]]:
    """Return each label that is spelt in several ways, with how many dilemmas have each."""
    found: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for dilemma in dilemmas:
        for label in LABELS:
            if said := dilemma.details.get(label):
                ways = found[label, key_of(said)]
                ways[said] = ways.get(said, 0) + 1
    return [(label, ways) for (label, _), ways in found.items() if len(ways) > 1]
