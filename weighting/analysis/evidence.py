"""Define what is kept of one item: totals only, in a form that is stored as JSON."""

from typing import Any, TypedDict

from tabular.smallest_cell import SMALLEST_CELL


class Interval(TypedDict):
    value: float
    low: float
    high: float


class Option(TypedDict):
    """Hold the figures of one option.

    `ability` is the mean, by their other answers, of those who chose it.
    """

    count: int
    share: Interval
    ability: Interval | None


class Comparison(TypedDict):
    """Hold one item's test for differential functioning between two groups.

    `delta` is None where it is infinite.
    """

    stratum: str
    reference: str
    focal: str
    n_reference: int
    n_focal: int
    delta: Interval | None
    is_easier: bool
    ets_class: str
    q: float
    flagged: bool
    nonuniform_flagged: bool


class Evidence(TypedDict):
    """Hold all the figures of one item.

    Of those `asked`, some `rated` how well they understood, and some gave `answers`.
    """

    asked: int
    rated: int
    answers: int
    skipped: Interval
    comprehension: dict[str, Interval]
    options: list[Option]
    polarisation: float | None
    discrimination: Interval | None
    comparisons: list[Comparison]


# The figures that rest on each of an item's counts, as they are where nobody is behind them.
PARTS: dict[str, dict[str, Any]] = {
    "asked": {"skipped": Interval(value=0, low=0, high=1)},
    "rated": {"comprehension": {}},
    "answers": {"options": [], "polarisation": None, "discrimination": None, "comparisons": []},
}


def shown_ability(option: Option) -> Interval | None:
    """Return an option's ability, unless too few people chose it."""
    return option["ability"] if option["count"] >= SMALLEST_CELL else None
