"""Give each option the number and the side that it has in its item's mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import chain
from math import nan

import numpy as np

from items.kinds import IN_TABLES
from items.numbered_scales import scale_numbers
from items.off_scale import off_scale
from tabular.label_match import fold
from weighting.dataset import DatasetItem

AGREE, DISAGREE = 1, -1
_OF_AGREEMENT = re.compile("agree|acuerdo")
_AGAINST = re.compile(r"disagree|disapprove|oppose|desacuerdo|en contra|(not|n.t) agree|^\W*no\W*$")


class Measure(StrEnum):
    """Say what an item's mean is the mean of."""

    SCALE = "scale"  # the option's number
    CORRECT = "correct"  # 1 for the key, and 0 for the rest
    POLE = "pole"  # 1 for a dilemma's counted action, and 0 for the other


@dataclass(frozen=True)
class Scale:
    """Hold each option's number, which is NaN off the scale, and its side, which is 0 for none.

    Items with the same `name` can be averaged. `ends` are the least and the greatest number, and
    `lowest` and `highest` are their labels.
    """

    measure: Measure
    name: str
    numbers: tuple[float, ...]
    sides: tuple[int, ...]
    labels: tuple[str, ...] = ()
    lowest: str = ""
    highest: str = ""
    ends: tuple[int, int] = (0, 1)
    agreement: int = 0  # on a scale of agreement, the side of its greatest number


@dataclass(frozen=True)
class Scores:
    """Hold each item's scale, or None if it has no mean, and the same by column of `Answers`."""

    scales: list[Scale | None]
    numbers: np.ndarray
    sides: np.ndarray
    has_sides: np.ndarray

    @property
    def agreeing(self) -> np.ndarray:
        return self.on_side(AGREE)

    def on_side(self, side: int) -> np.ndarray:
        """Give 1 to an option on this side, 0 to any other, and NaN in an item without sides."""
        return np.where(self.has_sides, self.sides == side, nan)

    def has(self, measure: Measure) -> np.ndarray:
        """Say of each item whether its mean is of this kind."""
        return np.array([scale is not None and scale.measure is measure for scale in self.scales])


def scores_of(items: Sequence[DatasetItem]) -> Scores:
    """Return the numbers and sides of the options of all items."""
    scales = list(map(scale_of, items))
    pairs = [(scale, len(item.options)) for scale, item in zip(scales, items, strict=True)]
    numbers = (scale.numbers if scale else [nan] * count for scale, count in pairs)
    sides = (scale.sides if scale else [0] * count for scale, count in pairs)
    return Scores(
        scales,
        np.fromiter(chain.from_iterable(numbers), float),
        np.fromiter(chain.from_iterable(sides), int),
        np.repeat([bool(scale and any(scale.sides)) for scale, _ in pairs], [n for _, n in pairs]),
    )


def scale_of(item: DatasetItem) -> Scale | None:
    """Return how an item's options count in its mean, or None if they have no order and no key."""
    count = len(item.options)
    if IN_TABLES[item.kind].has_key or item.answer:
        return _share(Measure.CORRECT, "", item.answer, count) if item.answer else None
    if pole := item.details.get("pole"):
        return _share(Measure.POLE, item.details.get("axis", ""), int(pole), count)
    return _ordered(item.options) if item.kind == "value" else None


def _share(measure: Measure, name: str, counted: int, count: int) -> Scale:
    numbers = tuple(float(option == counted) for option in range(1, count + 1))
    return Scale(measure, name, numbers, (0,) * count)


@lru_cache(maxsize=1024)
def _ordered(options: tuple[str, ...]) -> Scale | None:
    places = [place for place, is_off in enumerate(off_scale(options)) if not is_off]
    labels = [options[place] for place in places]
    if len(labels) < 2:
        return None
    own = [number for number in scale_numbers(tuple(labels)) or () if number is not None]
    if len(own) < len(labels):
        own = list(range(1, len(labels) + 1))
    lowest, highest = (labels[own.index(end(own))] for end in (min, max))
    # Many surveys list "Strongly agree" first.
    upper = DISAGREE if _is_against(highest) and not _is_against(lowest) else AGREE
    middle = (own[0] + own[-1]) / 2
    numbers, sides = [nan] * len(options), [0] * len(options)
    for place, number in zip(places, own, strict=True):
        numbers[place], sides[place] = float(number), upper * int(np.sign(number - middle))
    name, ends, agreement = " | ".join(labels), (min(own), max(own)), 0
    both = lowest, highest
    if all(_OF_AGREEMENT.search(fold(end)) for end in both) and sum(map(_is_against, both)) == 1:
        # "Agree strongly" in one item and "Strongly agree" in the next are the same scale.
        way = "disagreement to agreement" if upper == AGREE else "agreement to disagreement"
        name, agreement = f"{ends[0]} to {ends[1]}, from {way}", upper
    return Scale(Measure.SCALE, name, tuple(numbers), tuple(sides), options, *both, ends, agreement)


def _is_against(label: str) -> bool:
    return bool(_AGAINST.search(fold(label)))
