"""How one kind of item is put to a respondent."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from items.wording import Wording

# Adults read about 240 words a minute in silence. This allows for a phone in a noisy room.
WORDS_A_MINUTE = 180


class NotAsked(Exception):
    """A phone sent something that its question could not have given."""


@dataclass(frozen=True)
class Asking:
    """This asks for one of an item's options. Kinds with other answers override the methods."""

    kind: str
    instruction: str  # the key of a phrase
    shuffles_options: bool = False
    asks_comprehension: bool = False  # always in a pilot, and now and then in a main wave
    is_long: bool = False  # It takes minutes, so it is offered as a block of its own.
    answer_minutes: int = 0  # what a long item takes once it has been read
    parts: int = 1  # Each person gets one of an item's parts, and each part wants the full size.
    template: str = "surveys/respondent/kinds/options.html"

    def shuffles(self, wording: Wording) -> bool:
        return self.shuffles_options

    def deal(self, wording: Wording, rng: random.Random) -> tuple[int, list[int]]:
        """Return the part that one respondent is asked, and what is shown of it, in order."""
        order = list(range(1, len(wording.options) + 1))
        if self.shuffles(wording):
            rng.shuffle(order)
        return 1, order

    def instruction_for(self, part: int) -> str:
        return self.instruction

    def instruction_of(self, wording: Wording, part: int) -> str:
        """Return the instruction for an item, given its wording in the study's own language."""
        return self.instruction_for(part)

    def set_apart(self, wording: Wording) -> list[int]:
        """Return the numbers of the options that are shown apart from the rest."""
        return []

    def shown(self, wording: Wording, order: Sequence[int]) -> Sequence[Any]:
        """Return what the template lists. It holds no key."""
        return [wording.options[number - 1] for number in order]

    def minutes(self, text: str) -> int:
        """Estimate how long it takes to read and answer a long item."""
        return self.answer_minutes + math.ceil(len(text.split()) / WORDS_A_MINUTE)

    def most_ticks(self, part: int) -> int | None:
        """Return how many boxes may be ticked, where the question sets a limit."""
        return None

    def is_overfull(self, value: Any, part: int) -> bool:
        """Tell whether a value has more ticks than were asked for. It is kept, and not counted."""
        return False

    def value(self, written: Sequence[str], order: Sequence[int], part: int) -> Any:
        """Return what is stored of fields that are no single option, or None for no answer."""
        raise NotAsked
