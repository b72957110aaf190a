"""Give each option the number and the side that it has in its item's mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import chain
from math import nan

import numpy as np

from items.kinds import IN_TABLES
from items.scale_words import is_of_agreement
from items.scales import AGREE, OptionScale, option_scale
from weighting.dataset import DatasetItem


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
    return _ordered(item.options, option_scale(item)) if item.kind == "value" else None


def counted_action(item: DatasetItem, scale: Scale) -> str:
    """Return the action of which a dilemma's mean is the share, quoted for use in a sentence."""
    return f"“{item.options[scale.numbers.index(1)].rstrip('.')}”"


def _share(measure: Measure, name: str, counted: int, count: int) -> Scale:
    numbers = tuple(float(option == counted) for option in range(1, count + 1))
    return Scale(measure, name, numbers, (0,) * count)


@lru_cache(maxsize=1024)
def _ordered(options: tuple[str, ...], scale: OptionScale) -> Scale | None:
    own = {place: number for place, number in enumerate(scale.numbers) if number is not None}
    if not own:
        return None
    least, greatest = (end(own, key=own.__getitem__) for end in (min, max))
    both, ends = (options[least], options[greatest]), (own[least], own[greatest])
    numbers = tuple(float(own.get(place, nan)) for place in range(len(options)))
    sides = tuple(side or 0 for side in scale.sides)
    name, agreement = " | ".join(options[place] for place in own), 0
    if is_of_agreement(both):
        # "Agree strongly" in one item and "Strongly agree" in the next are the same scale.
        agreement = sides[greatest]
        way = "disagreement to agreement" if agreement == AGREE else "agreement to disagreement"
        name = f"{ends[0]} to {ends[1]}, from {way}"
    return Scale(Measure.SCALE, name, numbers, sides, options, *both, ends, agreement)
