"""Code each answer as a few numbers, such as the side that it takes and how strongly."""

from dataclasses import dataclass

import numpy as np
from scipy import special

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
    has_key: np.ndarray  # by item


def contrasts_of(answers: Answers, keys: np.ndarray) -> Contrasts:
    """Return each item's codes, made orthonormal by Gram-Schmidt under its shares.

    `keys` has each item's right option, from 1, or 0. With a key, the first contrast is whether
    the answer is right.
    """
    counts = answers.by_option()
    share = counts / np.maximum(answers.by_item(counts), 1)
    item = answers.item_of_column
    has_key, is_key = (
        keys[item] > 0,
        np.arange(answers.width) - answers.starts[item] + 1 == keys[item],
    )
    ordinal = _ordinal_codes(answers, counts)
    codes: list[np.ndarray] = []
    for keyed, unkeyed in zip([is_key, *ordinal], ordinal, strict=False):
        code = np.where(has_key, keyed, unkeyed)
        for earlier in (np.ones(answers.width), *codes):
            code = code - answers.by_item(share * code * earlier) * earlier
        length = np.sqrt(answers.by_item(share * code**2))
        codes.append(code / np.where(length > 1e-6, length, np.inf))
    return Contrasts(share, np.array(codes), keys > 0)


def _ordinal_codes(answers: Answers, counts: np.ndarray) -> list[np.ndarray]:
    """Return the mean of each Hermite polynomial over each option's slice of a normal curve.

    Under an ordinal probit, a shift of opinion moves the first code alone, and a spread the second.
    """
    width = (counts + 0.5) / answers.by_item(counts + 0.5)
    upper = np.cumsum(width) - answers.item_of_column
    edges = special.ndtri(np.clip([upper - width, upper], 1e-12, 1 - 1e-12))
    return [
        np.subtract(*special.eval_hermitenorm(degree, edges) * np.exp(-(edges**2) / 2)) / width
        for degree in range(np.clip(answers.option_counts.max() - 1, 1, MOST_CONTRASTS))
    ]
