"""The texts from which a codebook is learnt, laid out flat."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from scoring.texts.describing import Described

# Ward's method takes time and memory by the square of this.
MOST_DESCRIPTIONS = 4_000


@dataclass(frozen=True, eq=False)
class Corpus:
    texts: Described
    weights: np.ndarray = field(repr=False)  # by text, summing to 1
    by_people: np.ndarray = field(repr=False)  # by text

    @classmethod
    def of(cls, sets: Sequence[tuple[Described, np.ndarray]], seed: int) -> "Corpus":
        """People's texts come first. Past the limit, a random sample stands for them all."""
        sides = np.repeat(np.arange(len(sets)), [len(each) for each, _ in sets])
        writers = np.concatenate([each.writers for each, _ in sets])
        texts = Described(
            sets[0][0].extractor,
            [lines for each, _ in sets for lines in each.descriptions],
            [rows for each, _ in sets for rows in each.vectors],
            np.concatenate([each.wholes for each, _ in sets]),
            writers * len(sets) + sides,
        )
        order = np.random.RandomState(seed).permutation(len(texts))
        sizes = np.array(list(map(len, texts.vectors)))
        kept = np.sort(order[np.cumsum(sizes[order]) <= MOST_DESCRIPTIONS])
        weights = np.concatenate([each for _, each in sets])[kept]
        return cls(texts.take(kept), weights / weights.sum(), sides[kept] == 0)

    @cached_property
    def sizes(self) -> np.ndarray:
        """M: how many descriptions each text has."""
        return np.array(list(map(len, self.texts.vectors)))

    @cached_property
    def vectors(self) -> np.ndarray:
        return np.concatenate(self.texts.vectors)

    @cached_property
    def owners(self) -> np.ndarray:
        """The text of each description."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def writers(self) -> np.ndarray:
        """The writer of each description."""
        return self.texts.writers[self.owners]
