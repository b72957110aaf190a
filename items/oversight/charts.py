"""Lay out the charts' bars in percent, so that they stretch while their text does not."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate


@dataclass(frozen=True)
class Bar:
    start: float
    length: float


def stacked(counts: Sequence[int]) -> list[Bar]:
    """Return bars that fill the width end to end."""
    total = sum(counts) or 1
    return [
        Bar(100 * (end - count) / total, 100 * count / total)
        for count, end in zip(counts, accumulate(counts), strict=True)
    ]


def scaled(counts: Sequence[int]) -> list[Bar]:
    """Return bars of which the longest fills the room. `start` is the room that each leaves."""
    most = max(counts, default=0) or 1
    return [Bar(100 * (most - count) / most, 100 * count / most) for count in counts]
