"""Read the numbers that a level's name stands for, such as 18 to 29 for "18-29"."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from tabular.label_match import fold
from weighting.inputs.codes import range_code, range_of

_AMOUNT = re.compile(r"(\d+(?:,\d{3})*(?:\.\d+)?)(k\b)?")
_BELOW = re.compile(r"(<|under|below|(less|fewer|younger) than|menos de|menor(es)? de)\W*\d")
_ABOVE = re.compile(r"(>|over|above|(more|older) than|más de|mayor(es)? de)\W*\d")
_UP_TO = re.compile(r"≤|<=|up to|hasta|(or|and) (under|less|fewer|younger|below)|o menos")
_FROM = re.compile(r"[≥+]|>=|at least|plus|(or|and) (over|more|older|above|up)|[oy] más")


def bands_of(levels: Sequence[str]) -> dict[str, str]:
    """Return the range, as a code such as 18..29, of each level whose name gives one.

    The ranges are for whole numbers. Where two names share an end, as 20-30 and 30-40 do, it goes
    to the higher band.
    """
    ends = {level: found for level in levels if (found := _ends(fold(level)))}
    for lower, higher in pairwise(sorted(ends, key=ends.__getitem__)):
        if ends[lower][1] == ends[higher][0]:
            ends[lower] = ends[lower][0], ends[higher][0] - 1
    return {level: range_code(*own) for level, own in ends.items()}


def level_holding(text: str, levels: Sequence[str]) -> str | None:
    """Return the one level whose band holds all of a narrower one, as 18-29 holds 18-24."""
    if not (own := _ends(fold(text))):
        return None
    ranges = ((level, range_of(code)) for level, code in bands_of(levels).items())
    found = [level for level, its in ranges if its and its[0] <= own[0] and own[1] <= its[1]]
    return found[0] if len(found) == 1 else None


def _ends(name: str) -> tuple[float, float] | None:
    amounts = [
        float(digits.replace(",", "")) * (1000 if thousands else 1)
        for digits, thousands in _AMOUNT.findall(name)
    ]
    if len(amounts) == 2:
        low, high = amounts
        return (low, high - bool(_BELOW.search(name))) if low < high else None
    if len(amounts) != 1:
        return None
    (amount,) = amounts
    if _UP_TO.search(name):
        return -math.inf, amount
    if _FROM.search(name):
        return amount, math.inf
    if _BELOW.search(name):
        return -math.inf, amount - 1
    if _ABOVE.search(name):
        return amount + 1, math.inf
    return (amount, amount) if _AMOUNT.fullmatch(name) else None
