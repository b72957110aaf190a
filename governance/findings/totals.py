"""Add a cell's published shares up to totals, such as all who agree, with margins of error.

Everything is worked out from the figures in a release's public files, so it tells nobody anything
that those do not. `docs/methods/findings.md` has the formulas.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from items.kinds import IN_TABLES
from items.scales import AGREE, DISAGREE, option_scale
from items.wording import Wording
from surveys.sampling.error_bound import Z

# A line of `sample.jsonl`, and one entry of its `subgroups`, `waves` or `modelled`.
Record = Mapping[str, Any]
Cell = Mapping[str, Any]

# What rounding to a whole percentage adds to a share's variance.
ROUNDING = 0.01**2 / 12


class Form(StrEnum):
    """Say which totals an item has."""

    AGREEMENT = "agreement"  # agree, neither and disagree
    SIDES = "sides"  # the same for any other scale, whose sides go by their options' labels
    KNOWLEDGE = "knowledge"  # the share who chose the key
    DILEMMA = "dilemma"  # each of two actions
    CHOICE = "choice"  # each of some options in no order


@dataclass(frozen=True)
class Share:
    """Hold the share who chose any of the options at `places`, and its 95% interval.

    `size` is the effective size behind it. A modelled share has none.
    """

    places: tuple[int, ...]
    value: float
    low: float
    high: float
    size: float | None = None

    @property
    def percent(self) -> int:
        return round(100 * self.value)

    @property
    def low_percent(self) -> int:
        return math.floor(round(100 * self.low, 6))

    @property
    def high_percent(self) -> int:
        return math.ceil(round(100 * self.high, 6))

    @property
    def margin(self) -> int:
        """Return the points to the interval's further end, so that ± covers all of it."""
        return max(self.percent - self.low_percent, self.high_percent - self.percent)

    def ends(self, z: float) -> tuple[float, float]:
        """Return the interval that reaches `z` standard errors, where the 95% one reaches 1.96."""
        if self.size is not None:
            return _interval(self.value, self.size, len(self.places), z)
        below, above = ((end - self.value) * z / Z for end in (self.low, self.high))
        return max(self.value + below, 0), min(self.value + above, 1)

    def least_lead(self, other: "Share", z: float) -> float:
        """Return the least by which it exceeds another share of the same cell, at `z`.

        If two shares a and b are in truth equal, a − b has the variance (a + b) / size.
        """
        if self.size is None:
            return self.ends(z)[0] - other.ends(z)[1]
        rounding = (len(self.places) + len(other.places)) * ROUNDING
        error = math.sqrt((self.value + other.value) / self.size + rounding)
        return self.value - other.value - z * error


@dataclass(frozen=True)
class Totals:
    """Hold one cell's totals. Those that its `form` lacks are None.

    Every share is of all who answered. So on a scale, `off` has the rest, such as "Don't know".
    """

    form: Form
    options: tuple[Share, ...]
    is_modelled: bool
    agree: Share | None = None
    neither: Share | None = None
    disagree: Share | None = None
    off: Share | None = None
    correct: Share | None = None

    @property
    def main(self) -> tuple[Share, ...]:
        """Return the totals that sentences speak of: both sides, the key, or else every option."""
        if self.agree and self.disagree:
            return self.agree, self.disagree
        return (self.correct,) if self.correct else self.options

    @property
    def margin(self) -> int:
        """Return one margin of error, in points, that holds for each of the main totals."""
        return max(share.margin for share in self.main)


def parts_of(record: Record) -> tuple[Form, dict[str, tuple[int, ...]]]:
    """Return an item's form, and the places of the options in each of its named totals."""
    details = {name: said for name, said in (record.get("details") or {}).items() if said}
    if record.get("answer"):
        return Form.KNOWLEDGE, {"correct": (record["answer"] - 1,)}
    if "pole" in details:
        return Form.DILEMMA, {}
    if not IN_TABLES[record["kind"]].has_scale:
        return Form.CHOICE, {}
    scale = option_scale(Wording(record["text"], tuple(record["options"]), details=details))
    sides = {"agree": AGREE, "neither": 0, "disagree": DISAGREE, "off": None}
    parts = {
        name: places
        for name, side in sides.items()
        if (places := tuple(place for place, own in enumerate(scale.sides) if own == side))
    }
    if not {"agree", "disagree"} <= parts.keys():
        return Form.CHOICE, {}
    return Form.AGREEMENT if scale.is_agreement else Form.SIDES, parts


def measured(record: Record, shares: Sequence[float], size: float) -> Totals:
    """Return the totals of measured shares that rest on this effective size."""

    def share(places: tuple[int, ...]) -> Share:
        value = _sum(shares, places)
        return Share(places, value, *_interval(value, size, len(places), Z), size)

    form, parts = parts_of(record)
    options = tuple(share((place,)) for place in range(len(shares)))
    return Totals(form, options, False, **{name: share(own) for name, own in parts.items()})


def modelled(record: Record, cell: Cell) -> Totals:
    """Return the totals of a modelled cell.

    A release does not say how the errors of two options go together. So a total's interval adds up
    the ends of its options' intervals, which holds however they do.
    """

    def share(places: tuple[int, ...]) -> Share:
        value, low, high = (_sum(cell[name], places) for name in ("shares", "low", "high"))
        others = [place for place in range(len(cell["shares"])) if place not in places]
        if len(places) > 1:
            low = max(low, 1 - _sum(cell["high"], others))
            high = min(high, 1 - _sum(cell["low"], others))
        return Share(places, value, min(low, value), max(high, value))

    form, parts = parts_of(record)
    options = tuple(share((place,)) for place in range(len(cell["shares"])))
    return Totals(form, options, True, **{name: share(own) for name, own in parts.items()})


def _sum(shares: Sequence[float], places: Sequence[int]) -> float:
    return min(round(sum(shares[place] for place in places), 6), 1.0)


def _interval(value: float, size: float, options: int, z: float) -> tuple[float, float]:
    """Return Wilson's (1927) score interval, widened for the rounding of each option's share."""
    pull = z**2 / size
    centre = (value + pull / 2) / (1 + pull)
    half = math.sqrt(pull * value * (1 - value) + pull**2 / 4) / (1 + pull)
    rounding = z * math.sqrt(options * ROUNDING)
    below, above = (math.hypot(end - value, rounding) for end in (centre - half, centre + half))
    return max(value - below, 0), min(value + above, 1)
