"""Draw each item's shares a little toward what is usual for items with as many options.

This is the estimator of Efron and Morris (1972). Items mostly differ far more than their sampling
error, and then it does next to nothing. It helps in the ways in which they hardly differ, such as
how a side's answers split between "Agree" and "Strongly agree".
"""

import numpy as np

from weighting.estimation.answers import Answers

# Fewer items than this for each option say too little of what is usual.
ITEMS_AN_OPTION = 10


def pull_to_usual(answers: Answers, shares: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return what to add to each column's share.

    `sizes` are the items' effective sizes. An item of size 0 takes no part, and is not moved.
    """
    pull = np.zeros(answers.width)
    for count in np.unique(answers.option_counts[answers.option_counts > 1]):
        items = np.flatnonzero((answers.option_counts == count) & (sizes > 0))
        if len(items) < ITEMS_AN_OPTION * count:
            continue
        columns = answers.starts[items, None] + np.arange(count)
        own, size = shares[columns], sizes[items, None]
        apart = own - own.mean(axis=0)
        smooth = (own * size + own.mean(axis=0)) / (size + 1)
        sampling = smooth[:, :, None] * (np.eye(count) - smooth[:, None, :]) / size[:, :, None]
        spreads, axes = np.linalg.eigh(np.cov(own.T) - sampling.mean(axis=0))
        between = axes * np.maximum(spreads, 0) @ axes.T
        # Shares sum to 1, so both matrices are singular. A constant mends that and moves nothing.
        solved = np.linalg.solve(between + sampling + 1 + 1e-12 * np.eye(count), apart[:, :, None])
        pull[columns] = -(sampling @ solved)[:, :, 0]
    return pull
