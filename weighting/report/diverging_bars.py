"""Place the options of a scale around a centre line, for the report and the item analysis."""

from collections.abc import Sequence
from itertools import accumulate


def spans(shares: Sequence[float]) -> list[tuple[float, float]]:
    """Return where each option's bar starts and how long it is, as parts of the chart's width.

    Each half of the chart is all of the answers. A middle option lies half on either side.
    """
    half, has_middle = divmod(len(shares), 2)
    left = sum(shares[:half]) + (shares[half] / 2 if has_middle else 0)
    starts = accumulate(shares, initial=1 - left)
    return [(start / 2, share / 2) for start, share in zip(starts, shares, strict=False)]
