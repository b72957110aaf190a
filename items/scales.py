"""Say what an item's scale is: whether its options have an order, and the place of each.

Prompts, the survey, means and scores all ask here. What an item does not declare in its details is
recognised from its labels, or else assumed from its wording.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Protocol

from items.numbered_scales import point_of, scale_numbers
from items.off_scale import off_scale
from items.scale_words import (
    are_placeholders,
    is_aside,
    is_graded,
    is_mirrored,
    is_of_agreement,
    name_a_pole,
    poles_of,
    share_a_stem,
)

# The details in which an item declares its scale, and what they may say.
ORDERED, OFF_SCALE = "ordered", "off_scale"
YES, NO, NONE = "yes", "no", "none"
AGREE, DISAGREE = 1, -1
_FULL_STOPS = (".", "!", "。", "।", "۔", "።")


class HasOptions(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def options(self) -> Sequence[str]: ...

    @property
    def details(self) -> Mapping[str, str]: ...


@dataclass(frozen=True)
class OptionScale:
    """Hold an entry for each option, in the item's own order. Places count from 0.

    `numbers` and `sides` are None for an option off the scale, and for all where there is no order.
    A side is `AGREE`, `DISAGREE`, or 0 for the midpoint. Where the labels name no poles, the
    greater numbers are on the side `AGREE`.
    """

    is_off: tuple[bool, ...]
    numbers: tuple[int | None, ...]
    sides: tuple[int | None, ...]
    is_agreement: bool = False  # The item is put as a statement, and any other as a question.
    is_assumed: bool = False  # Whether it has an order was neither declared nor recognised.

    @cached_property
    def points(self) -> tuple[int, ...]:
        """Return the places of the options on the scale, from end to end; none without an order."""
        return tuple(place for place, number in enumerate(self.numbers) if number is not None)

    @property
    def is_ordered(self) -> bool:
        return bool(self.points)

    @property
    def midpoint(self) -> int | None:
        """Return the place of the neutral option, if there is one."""
        return self.sides.index(0) if 0 in self.sides else None

    @property
    def is_declared_unordered(self) -> bool:
        return not (self.is_ordered or self.is_assumed)

    @cached_property
    def on(self) -> tuple[int, ...]:
        """Return the places of the options that are not off the scale, with an order or without."""
        return tuple(place for place, is_off in enumerate(self.is_off) if not is_off)

    @cached_property
    def off(self) -> tuple[int, ...]:
        return tuple(place for place, is_off in enumerate(self.is_off) if is_off)


def option_scale(item: HasOptions) -> OptionScale:
    """Return the scale of a value item, or of its wording, revision or row in a table.

    A dilemma's two actions are the two ends of its axis.
    """
    if "pole" in item.details:
        return _scale(tuple(item.options), YES, NONE, False)
    ordered, off = (item.details.get(name, "") for name in (ORDERED, OFF_SCALE))
    is_statement = item.text.endswith(_FULL_STOPS) and not item.text.endswith("...")
    return _scale(tuple(item.options), ordered, off, is_statement and "?" not in item.text)


def declared_off(said: str) -> list[int]:
    """Return the numbers, from 1, in a stored `off_scale`. Raise ValueError for any other text."""
    return [] if said in ("", NONE) else [int(number) for number in said.split(";")]


@lru_cache(maxsize=4096)
def _scale(options: tuple[str, ...], ordered: str, off: str, is_statement: bool) -> OptionScale:
    numbered = range(1, len(options) + 1)
    is_off = tuple([n in declared_off(off) for n in numbered] if off else off_scale(options))
    places = [place for place in range(len(options)) if not is_off[place]]
    if not off and ordered != NO and len(places) > 2 and is_aside(options[places[-1]]):
        without = ";".join(str(n) for n in numbered if n - 1 not in places[:-1])
        if (shorter := _scale(options, ordered, without, False)).is_ordered:
            return shorter
    labels = tuple(options[place] for place in places)
    nowhere = (None,) * len(options)
    if ordered == NO or len(labels) < 2:
        return OptionScale(is_off, nowhere, nowhere)

    own = [number for number in scale_numbers(labels) or () if number is not None]
    is_numbered = len(own) == len(labels)
    words = [point_of(label)[1] for label in labels] if is_numbered else labels
    poles = poles_of(words)
    # "1. Baptist, 2. Catholic" only lists its options, so there the words decide.
    has_points = is_numbered and (own[0] != 1 or not all(words))
    is_recognised = bool(poles or has_points or is_graded(words))
    # A study's own scale may be in any language. Known words out of order are no scale.
    answers_statement = is_statement and not name_a_pole(words)
    is_likely = not is_recognised and (
        answers_statement or is_mirrored(words) or are_placeholders(words)
    )
    if not (ordered or is_recognised or is_likely):
        return OptionScale(is_off, nowhere, nowhere, is_assumed=True)

    own = own if is_numbered else list(range(1, len(labels) + 1))
    ends = poles_of((words[0], words[-1]))
    numbers = dict(zip(places, own, strict=True))
    sides = dict(zip(places, poles or _halves(own, ends), strict=True))
    # In a language that is not known here, a verb and its negation are most likely to agree.
    may_agree = answers_statement or share_a_stem(words[0], words[-2])
    return OptionScale(
        is_off,
        tuple(map(numbers.get, range(len(options)))),
        tuple(map(sides.get, range(len(options)))),
        is_agreement=is_of_agreement(words) or (is_likely and may_agree),
        is_assumed=is_likely and not ordered,
    )


def _halves(numbers: Sequence[int], ends: Sequence[int] | None) -> list[int]:
    """Return the sides of a scale's two halves. Many surveys list the agreeing end first."""
    last = ends[-1] if ends else AGREE if numbers[-1] > numbers[0] else DISAGREE
    middle = (len(numbers) - 1) / 2
    return [last * ((place > middle) - (place < middle)) for place in range(len(numbers))]
