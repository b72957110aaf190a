"""Code each answer as a few numbers, such as the side that it takes and how strongly."""

from dataclasses import dataclass

import numpy as np

from weighting.estimation.answers import Answers

# Enough for a scale of seven. Finer patterns of longer scales are left at the item's own shares.
MOST_CONTRASTS = 6


@dataclass(frozen=True)
class Contrasts:
    """Each option's unweighted `share`, and its `codes` as contrasts × columns.

    Over an item's answers each code has mean 0 and variance 1, and no two are correlated. An item
    that has too few options in use for a contrast has the code 0 throughout.
    """

    share: np.ndarray
    codes: np.ndarray


def contrasts_of(answers: Answers, keys: np.ndarray) -> Contrasts:
    """Return orthonormal polynomials of each option's place, by Gram-Schmidt under its shares.

    `keys` has each item's right option, from 1, or 0. With a key, the first contrast is whether
    the answer is right.
    """
    counts = answers.by_option()
    share = counts / np.maximum(answers.by_item(counts), 1)
    item = answers.item_of_column
    slot = np.arange(answers.width) - answers.starts[item]
    place = 2 * slot / np.maximum(answers.option_counts[item] - 1, 1) - 1
    has_key, is_key = keys[item] > 0, slot + 1 == keys[item]
    codes: list[np.ndarray] = []
    for degree in range(1, min(max(answers.option_counts.max(), 2), MOST_CONTRASTS + 1)):
        code = np.where(has_key, place ** (degree - 1) if codes else is_key, place**degree)
        for earlier in (np.ones(answers.width), *codes):
            code = code - answers.by_item(share * code * earlier) * earlier
        length = np.sqrt(answers.by_item(share * code**2))
        codes.append(code / np.where(length > 1e-6, length, np.inf))
    return Contrasts(share, np.array(codes))
