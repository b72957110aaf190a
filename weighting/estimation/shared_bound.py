"""Bound the part of a group's error that its direct shares have in common over all items.

The same people answer many items, so a mean over items is no surer than the group's size allows.
A cell's own size does not tell that size, which is why a dataset states the bound.
"""

import numpy as np

from weighting.estimation.variance import Design

# The most that one person's answers to two items are taken to correlate: high, for a survey.
MOST_SHARED = 0.4
# The most that two people of one cluster are taken to resemble each other in that.
MOST_ALIKE = 0.15
# Renard's preferred numbers, ten a decade. One step is three fifths more people, so it is no count.
STEPS = np.outer(10.0 ** np.arange(-4, 0), [1, 1.25, 1.6, 2, 2.5, 3.2, 4, 5, 6.3, 8]).round(6)


def shared_bound(design: Design, members: np.ndarray) -> float:
    """Return the most that items share of the standard error of a group's difference from everyone.

    It is for a share of one half, and is rounded up to one of `STEPS`.
    """
    own = design.weights * members
    parts = own / (own.sum() or 1) - design.weights / design.weights.sum()
    variance = parts @ parts
    if design.clusters is not None:
        variance += MOST_ALIKE * (np.bincount(design.clusters, parts) ** 2).sum()
    return rounded_up(np.sqrt(MOST_SHARED * variance) / 2)


def rounded_up(error: float) -> float:
    return float(STEPS[error <= STEPS].min(initial=STEPS.max()))
