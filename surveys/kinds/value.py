"""A scale keeps its order, and comes with the comprehension check."""

import random

from items.scales import option_scale
from items.wording import Wording
from surveys.kinds.base import Asking


class OnScale(Asking):
    """This asks a statement for agreement, and anything else as a question."""

    def shuffles(self, wording: Wording) -> bool:
        """Labels that were only not recognised may be a scale, which shuffling would spoil."""
        return option_scale(wording).is_declared_unordered

    def deal(self, wording: Wording, rng: random.Random) -> tuple[int, list[int]]:
        scale = option_scale(wording)
        places = list(scale.on)
        if self.shuffles(wording):
            rng.shuffle(places)
        return 1, [place + 1 for place in (*places, *scale.off)]

    def instruction_of(self, wording: Wording, part: int) -> str:
        return self.instruction if option_scale(wording).is_agreement else "ask_question"

    def set_apart(self, wording: Wording) -> list[int]:
        return [place + 1 for place in option_scale(wording).off]


ASKING = OnScale("value", "ask_value", asks_comprehension=True)
