"""Draw the questions of a block that are followed by the comprehension question."""

import random
from collections.abc import Sequence

from surveys.kinds import ASKING


def draw(kinds: Sequence[str], share: float, rng: random.Random) -> list[bool]:
    """Return whether it is asked, for questions of these kinds.

    Each question that can have it gets it with probability `share`, whatever its place. Sampling
    is systematic, so a block has its exact share, rounded up or down, and never a run of bad luck.
    """
    places = [place for place, kind in enumerate(kinds) if ASKING[kind].asks_comprehension]
    count = min(int(share * len(places) + rng.random()), len(places))
    drawn = rng.sample(places, count)
    return [place in drawn for place in range(len(kinds))]
