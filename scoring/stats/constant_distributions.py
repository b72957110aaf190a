"""Find the most that one fixed distribution earns on the items of one scale, under each measure.

`truths` holds the community's shares, as items × options. `trials` holds how often each item
counts in some of the resamples, and only a measure with no exact solution needs it.
"""

import numpy as np

from scoring.stats.similarity import jensen_shannon
from scoring.stats.skill import Constant

_MOST_STEPS, _TRIAL_STEPS, _SETTLED = 500, 30, 1e-9
_MOST_OWN_SHARES, _STARTS = 200, 4
# Items × options × trials. Resamples of many items differ little, so fewer of them are solved.
_TRIAL_CELLS = 1_000_000
_CELLS_AT_ONCE = 100_000
_TINY = 1e-300


def under_wasserstein(truths: np.ndarray, trials: np.ndarray) -> Constant:
    """Solve exactly: the best cumulative share at each option is the median of the items'."""
    cuts = np.cumsum(truths, axis=1)[:, :-1].T
    orders = np.argsort(cuts, axis=1)
    steps = np.diff(np.sort(cuts, axis=1), axis=1)

    def earned(counts: np.ndarray) -> np.ndarray:
        total, distance = counts.sum(axis=0), np.zeros(counts.shape[1])
        for order, step in zip(orders, steps, strict=True):
            # Each step between two items is crossed by the items on its lighter side.
            below = np.cumsum(counts[order[:-1]], axis=0)
            distance += step @ np.minimum(below, total - below)
        return total - distance / len(cuts)

    return earned


def under_total_variation(truths: np.ndarray, trials: np.ndarray) -> Constant:
    """Solve exactly: hand out the mass of 1 in slices, first those that most items overlap."""
    orders = np.argsort(-truths.T, axis=1)
    slices = -np.diff(-np.sort(-truths.T, axis=1), axis=1, append=0)

    def earned(counts: np.ndarray) -> np.ndarray:
        whole = np.ascontiguousarray(counts.T, dtype=np.int32)
        resamples, levels = len(whole), int(whole.sum(axis=1).max()) + 1
        offsets = levels * np.arange(resamples)[:, None]
        mass = np.zeros(resamples * levels)  # by the number of items that overlap it
        for order, own in zip(orders, slices, strict=True):
            overlapping = whole.take(order, axis=1).cumsum(axis=1) + offsets
            mass += np.bincount(overlapping.ravel(), np.tile(own, resamples), len(mass))
        at_least = mass.reshape(resamples, levels)[:, :0:-1].cumsum(axis=1)
        return np.minimum(at_least, 1).sum(axis=1)

    return earned


def under_jensen_shannon(truths: np.ndarray, trials: np.ndarray) -> Constant:
    """Solve numerically, for all the items and for each trial. A resample takes the best of these.

    The sum of distances can have a dip at any item's own shares, so those are candidates too, and
    the search starts from the best of them as well as from the mean.
    """
    distinct, times = np.unique(truths, axis=0, return_counts=True)
    mean = truths.mean(axis=0)
    commonest = np.lexsort((-jensen_shannon(distinct, mean), -times))
    own = distinct[commonest[: min(_MOST_OWN_SHARES, _TRIAL_CELLS // truths.size + _STARTS)]]
    of_own = _earnings(own, truths)
    # A share of exactly 0 would never move, so each start is drawn a little towards the mean.
    starts = np.vstack([mean, 0.9 * own[np.argsort(-of_own.sum(axis=1))[:_STARTS]] + 0.1 * mean])
    found = _medians(starts, truths, np.ones((len(starts), len(truths))), _MOST_STEPS)
    of_found = _earnings(found, truths)
    counts = trials.T[trials.any(axis=0)][: _TRIAL_CELLS // truths.size].astype(float)
    means = counts @ truths / counts.sum(axis=1, keepdims=True)
    resampled = _medians(means, truths, counts, _TRIAL_STEPS)
    candidates = np.vstack([of_own, of_found, _earnings(resampled, truths)])
    return lambda counts: (candidates @ counts).max(axis=0)


BY_MEASURE = {
    "wasserstein": under_wasserstein,
    "jensen_shannon": under_jensen_shannon,
    "total_variation": under_total_variation,
}


def _earnings(fixed: np.ndarray, truths: np.ndarray) -> np.ndarray:
    return np.vstack([jensen_shannon(fixed[rows, None], truths) for rows in _parts(fixed, truths)])


def _parts(fixed: np.ndarray, truths: np.ndarray) -> list[slice]:
    """Split the rows of `fixed`, so that setting a part against every item takes little memory."""
    size = max(_CELLS_AT_ONCE // truths.size, 1)
    return [slice(first, first + size) for first in range(0, max(len(fixed), 1), size)]


def _medians(fixed: np.ndarray, truths: np.ndarray, counts: np.ndarray, steps: int) -> np.ndarray:
    """Move each row of `fixed` towards the least sum of distances, weighted by its row of `counts`.

    This is Weiszfeld's iteration. With each item weighted by one over its distance, the geometric
    mean of the midpoints between `fixed` and the items is never further from them than `fixed`.
    """
    of_truths = (truths * np.log(truths + _TINY)).sum(axis=1)

    def step(fixed: np.ndarray, counts: np.ndarray) -> np.ndarray:
        middles = (fixed[:, None] + truths) / 2
        logs = np.log(middles + _TINY)
        of_fixed = (fixed * np.log(fixed + _TINY)).sum(axis=1, keepdims=True)
        divergences = (of_fixed + of_truths) / 2 - np.einsum("rik,rik->ri", middles, logs)
        pulls = counts / np.sqrt(np.maximum(divergences, 1e-16))
        return np.exp((pulls[:, None] @ logs)[:, 0] / pulls.sum(axis=1, keepdims=True))

    for _ in range(steps):
        moved = np.vstack([step(fixed[rows], counts[rows]) for rows in _parts(fixed, truths)])
        before, fixed = fixed, moved / moved.sum(axis=1, keepdims=True)
        if np.abs(fixed - before).max(initial=0) < _SETTLED:
            break
    return fixed
