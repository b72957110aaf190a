"""How one kind of item is put to a respondent."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from items.wording import Wording


class NotAsked(Exception):
    """A phone sent something that its question could not have given."""


@dataclass(frozen=True)
class Asking:
    """This asks for one of an item's options. Kinds with other answers override the methods."""

    kind: str
    instruction: str  # the key of a phrase
    shuffles_options: bool = False
    asks_comprehension: bool = False
    is_long: bool = False  # It takes minutes, so a block ends with at most one such item.
    parts: int = 1  # Each person gets one of an item's parts, and each part wants the full size.
    template: str = "surveys/respondent/kinds/options.html"

    def deal(self, wording: Wording, rng: random.Random) -> tuple[int, list[int]]:
        """Return the part that one respondent is asked, and what is shown of it, in order."""
        order = list(range(1, len(wording.options) + 1))
        if self.shuffles_options:
            rng.shuffle(order)
        return 1, order

    def instruction_for(self, part: int) -> str:
        return self.instruction

    def shown(self, wording: Wording, order: Sequence[int]) -> Sequence[Any]:
        """Return what the template lists. It holds no key."""
        return [wording.options[number - 1] for number in order]

    def value(self, written: Sequence[str], order: Sequence[int], part: int) -> Any:
        """Return what is stored of fields that are no single option, or None for no answer."""
        raise NotAsked
