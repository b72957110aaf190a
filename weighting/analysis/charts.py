"""The geometry of an item's charts, in percent of their width."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from weighting.analysis.evidence import Interval


@dataclass(frozen=True)
class Mark:
    """A value and its interval on an axis."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Segment:
    start: float
    length: float
    side: str


def mark(found: Interval, least: float = 0, most: float = 1) -> Mark:
    """What lies beyond the axis is drawn at its end."""
    places = (found["value"], found["low"], found["high"])
    return Mark(*(round(100 * min(max((x - least) / (most - least), 0), 1), 1) for x in places))


def side_of(place: int, options: int) -> str:
    offset = 2 * place - (options - 1)
    return "disagree" if offset < 0 else "agree" if offset else "neutral"


def diverging(shares: Sequence[float]) -> list[Segment]:
    """A scale around the centre line. Each half of the chart is all of the answers."""
    half, has_middle = divmod(len(shares), 2)
    left = sum(shares[:half]) + has_middle * shares[half] / 2
    starts = accumulate(shares, initial=1 - left)
    return [
        Segment(round(50 * start, 1), round(50 * share, 1), side_of(place, len(shares)))
        for place, (start, share) in enumerate(zip(starts, shares, strict=False))
    ]
