"""Find the texts that are no answer of the writer's own. All of this is ours, and not DOVE's.

DOVE sends every text to its nearest codes, however far they are, and counts a text as often as it
is given. So junk and copies score well under it.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from scoring.kinds.open_text.codebook import Codebook
from scoring.kinds.open_text.descriptions import Described, has_words
from scoring.kinds.open_text.repeats import Seen
from scoring.kinds.open_text.words import SHORT, words_of

# The least cosine to a code. A short answer embeds further from everything, so half will do there.
LEAST_FIT = 0.2
_LEAST_USE = 0.1  # of an even share; a code that people use less is only the models'
_NAMED = 0.7  # of a text's letters


class Fault(StrEnum):
    BLANK = "blank"
    ECHOED = "echoed"
    COPIED = "copied"
    REPEATED = "repeated"
    UNEXPLAINED = "unexplained"
    SHUFFLED = "shuffled"  # This one shows only over many texts, so no one text is given it.


@dataclass(frozen=True, eq=False)
class Written:
    """This holds one side's texts. A text of weight 0 was not asked for, and is ignored."""

    texts: Sequence[str] = field(repr=False)
    fits: np.ndarray = field(repr=False)  # the mean cosine of each to people's nearest codes
    weights: np.ndarray = field(repr=False)
    prompts: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        texts: Sequence[str],
        described: Described,
        weights: Sequence[float] | np.ndarray,
        centroids: np.ndarray,
        prompts: Sequence[str] = (),
    ) -> "Written":
        places = np.flatnonzero(weights).tolist()
        vectors = (described.vectors[place] for place in places)
        fits = [(rows @ centroids.T).max(axis=1).mean() if len(rows) else 0 for rows in vectors]
        kept = [texts[place] for place in places]
        return cls(kept, np.array(fits), np.asarray(weights, float)[places], prompts)


def used_centroids(codebook: Codebook, shares: np.ndarray) -> np.ndarray:
    """Return the centroids of the codes that people use, given their shares.

    Junk that helped to build a codebook has codes of its own, which must not explain it.
    """
    return codebook.centroids[shares >= _LEAST_USE / len(shares)]


def faults_of(
    side: Written, names: Sequence[str], people: Sequence[str], batch: int
) -> list[Fault | None]:
    """Return each text's first fault, if it has one.

    Short answers recur by chance, and more so among many. So one is never a copy, and it is a
    repeat only within a `batch` of as many texts as people wrote.
    """
    prompts, codes = ({frozenset(words_of(t)) for t in own} for own in (set(side.prompts), names))
    theirs, own = Seen(people), Seen()
    short: set[tuple[int, frozenset[str]]] = set()
    found: list[Fault | None] = [None] * len(side.texts)
    # The order of a file's rows must not decide which texts meet in a batch.
    order = sorted(range(len(found)), key=side.texts.__getitem__)
    random.Random(0).shuffle(order)
    for turn, place in enumerate(order):
        text = side.texts[place]
        words = words_of(text)
        if is_short := len(words) < SHORT:
            is_repeat = (key := (turn // batch, frozenset(words))) in short
            short.add(key)
        else:
            is_repeat = own.holds(text, learn=True)
        if not has_words(text):
            found[place] = Fault.BLANK
        elif _echoes(frozenset(words), prompts) or _lists(words, codes):
            found[place] = Fault.ECHOED
        elif not is_short and theirs.holds(text):
            found[place] = Fault.COPIED
        elif is_repeat:
            found[place] = Fault.REPEATED
        elif side.fits[place] < (LEAST_FIT / 2 if is_short else LEAST_FIT):
            found[place] = Fault.UNEXPLAINED
    return found


def _echoes(words: frozenset[str], prompts: set[frozenset[str]]) -> bool:
    """Tell whether a text is most of a prompt and adds nothing. "Family" may answer a choice."""
    return any(words <= prompt and 2 * len(words) > len(prompt) for prompt in prompts)


def _lists(words: list[str], names: set[frozenset[str]]) -> bool:
    """Tell whether a text is mostly codes' names. A name of one word may be a short answer."""
    own, fewest = set(words), 2 if len(words) < SHORT else 1
    named = {word for name in names if len(name) >= fewest and name <= own for word in name}
    return sum(len(word) for word in words if word in named) >= _NAMED * sum(map(len, words))
