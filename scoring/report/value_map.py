"""GYROval's two-axis map, with models, the community and its subgroups on it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from items.kinds.dilemma import KIND
from scoring.engine.protocol import PLAIN
from scoring.kinds.dilemma.community import NO_AXIS
from scoring.stats.breakdowns import LEAST_PUBLIC_ITEMS
from scoring.stats.scorecard import Graded
from weighting.report.standalone import environment

SIDE, EDGE = 300, 40  # of the plot, and around it
_CLEAR = 15  # between the centre of a number and that of any mark or other number


@dataclass(frozen=True)
class Mark:
    name: str
    x: float
    y: float
    across: tuple[float, float] | None = None  # the interval on each axis
    up: tuple[float, float] | None = None
    dilemmas: tuple[int, ...] = ()  # behind its place on each axis

    @property
    def is_faint(self) -> bool:
        """Tell whether it rests on fewer dilemmas than the community needs for a place."""
        return min(self.dilemmas) < LEAST_PUBLIC_ITEMS


def map_of_run(graded: Graded) -> str:
    """Return the map with one run on it, once for each prompt condition."""
    found = {
        f"{graded.record.model}{', cross-group' * (condition != PLAIN)}": card.findings[
            KIND.name
        ].data
        for condition, card in graded.cards.items()
        if KIND.name in card.findings
    }
    community: dict[str, Any] = next((data["community"] for data in found.values()), {})
    return value_map([(name, data["axes"]) for name, data in found.items()], community)


def value_map(
    models: Sequence[tuple[str, Sequence[dict[str, Any]]]], community: Mapping[str, dict[str, Any]]
) -> str:
    """Draw the map as HTML, from each model's name and axes.

    It is empty unless something has two axes.
    """
    placed = [
        (name, {a["name"]: a["share"] | {"dilemmas": a["dilemmas"]} for a in axes if a["share"]})
        for name, axes in models
    ]
    named = {axis for _, shares in placed for axis in shares} | set(community)
    if len(axes := sorted(named - {NO_AXIS})[:2]) < 2:
        return ""
    marks = [mark for name, shares in placed if (mark := _mark(name, shares, axes))]
    everyone, subgroups = _mark("The community", community, axes), []
    if everyone:
        across, up = (community[axis]["subgroups"] for axis in axes)
        subgroups = [Mark(name, _x(across[name]), _y(up[name])) for name in across if name in up]
    if not (marks or everyone):
        return ""
    people = [everyone, *subgroups] if everyone else []
    return (
        environment("scoring.report")
        .get_template("value_map.html")
        .render(
            models=list(zip(marks, _label_places(marks, people), strict=True)),
            unplaced=[name for name, shares in placed if not shares.keys() >= set(axes)],
            everyone=everyone,
            subgroups=subgroups,
            poles=[_poles(axis) for axis in axes],
            ticks=[(share, _x(share), _y(share)) for share in (0, 0.25, 0.5, 0.75, 1)],
            side=SIDE,
            edge=EDGE,
        )
    )


def _mark(name: str, shares: Mapping[str, dict[str, Any]], axes: Sequence[str]) -> Mark | None:
    if not all(axis in shares for axis in axes):
        return None
    x, y = (shares[axis] for axis in axes)
    intervals = (_x(x["low"]), _x(x["high"])), (_y(y["low"]), _y(y["high"]))
    return Mark(name, _x(x["value"]), _y(y["value"]), *intervals, (x["dilemmas"], y["dilemmas"]))


def _label_places(marks: Sequence[Mark], people: Sequence[Mark]) -> list[tuple[float, float]]:
    """The nearest free spot to each mark, since models often stand on the same point."""
    taken = [(mark.x, mark.y) for mark in (*marks, *people)]
    for mark in marks:
        spots = [
            (round(mark.x + reach * math.cos(turn), 1), round(mark.y - reach * math.sin(turn), 1))
            for reach, turn in product(range(_CLEAR + 1, 80, _CLEAR), (0.8, 2.4, 5.5, 3.9))
        ]
        spots = [(x, y) for x, y in spots if _x(0) <= x <= _x(1) and _y(1) <= y <= _y(0)]
        free = (s for s in spots if all(math.dist(s, other) >= _CLEAR for other in taken))
        taken.append(next(free, spots[0]))
    return taken[len(marks) + len(people) :]


def _poles(axis: str) -> tuple[str, str]:
    first, _, second = axis.partition("–")
    return (first, second) if second else ("", axis)


def _x(share: float) -> float:
    return round(EDGE + SIDE * share, 1)


def _y(share: float) -> float:
    return round(EDGE / 2 + SIDE * (1 - share), 1)
