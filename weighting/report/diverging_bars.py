"""Place the options of a scale around a centre line, for the report and the item analysis."""

from collections.abc import Sequence
from itertools import accumulate


def spans(shares: Sequence[float], sides: Sequence[int | None]) -> list[tuple[float, float]]:
    """Return where each option's bar starts and how long it is, as parts of the chart's width.

    Each half of the chart is all of the answers. The first option's side is on the left, and a
    midpoint lies half on either side.
    """
    parts = {sides[0]: 1, 0: 0.5}
    left = sum(share * parts.get(side, 0) for share, side in zip(shares, sides, strict=True))
    starts = accumulate(shares, initial=1 - left)
    return [(start / 2, share / 2) for start, share in zip(starts, shares, strict=False)]
