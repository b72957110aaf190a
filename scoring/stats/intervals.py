"""Intervals around a mean over items, from a seeded bootstrap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from weighting.dataset import DatasetItem

RESAMPLES = 2000
ENOUGH_TOPICS = 30
FEW_ITEMS = 20
# Resamples come in batches, which are smaller where a resample holds many numbers.
_AT_ONCE, _AT_ONCE_IF_LARGE, _LARGE = 100, 20, 2000
_FEW = 200
_IN_A_BATCH = 50_000  # numbers; a batch of small resamples is filled up to this


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, value: float, draws: np.ndarray) -> "Estimate":
        low, high = np.quantile(draws, [0.025, 0.975]).tolist()
        # Where all values are equal, rounding alone could put the mean outside its interval.
        return cls(value, min(low, value), max(high, value))

    @property
    def sign(self) -> int:
        """Return the sign of a difference, or 0 where its interval holds zero."""
        return (self.low > 1e-9) - (self.high < -1e-9)


def clusters_of(items: Sequence[DatasetItem]) -> tuple[str, list[str]]:
    """Say whether items or topics are resampled, and give each item's cluster.

    Items on one topic rise and fall together, but few topics are too few to resample.
    """
    if len({item.topic for item in items if item.topic}) < ENOUGH_TOPICS:
        return "items", [item.item_id for item in items]
    return "topics", [f"topic {i.topic}" if i.topic else f"item {i.item_id}" for i in items]


def resampled_means(values: np.ndarray, clusters: Sequence[str], seed: int) -> np.ndarray:
    """Return the mean of each resample of whole clusters.

    The same clusters and seed give the same resamples, so two models' means come in pairs.
    """
    _, cluster = np.unique(clusters, return_inverse=True)
    sums, sizes = np.bincount(cluster, weights=values), np.bincount(cluster)
    draws = _draws(len(sums), seed, len(sums))
    if len(sums) == len(cluster):
        return np.concatenate([sums.take(d).sum(axis=1) for d in draws]) / len(sums)
    return np.concatenate([sums.take(d).sum(axis=1) / sizes.take(d).sum(axis=1) for d in draws])


def resampled_sums(arrays: np.ndarray, names: Sequence[str], seed: int) -> np.ndarray:
    """Return each resample's sum of the named arrays, for a score that is no mean."""
    ordered = arrays[np.argsort(names)]
    draws = _draws(len(ordered), seed, ordered.size)
    return np.concatenate([ordered[d].sum(axis=1) for d in draws])


def resampled_counts(clusters: Sequence[str], seed: int) -> Iterator[np.ndarray]:
    """Yield how often each item is drawn, as items × resamples, a batch of resamples at a time.

    They are the resamples of `resampled_means`.
    """
    names, cluster = np.unique(clusters, return_inverse=True)
    for batch in _draws(len(names), seed, len(cluster)):
        places = batch * np.intp(len(batch)) + np.arange(len(batch))[:, None]
        counts = np.bincount(places.ravel(), minlength=batch.size).astype(float)
        yield counts.reshape(len(names), -1).take(cluster, axis=0)


def first_counts(clusters: Sequence[str], seed: int, resamples: int) -> np.ndarray:
    """Return the first resamples of `resampled_counts` as one array of whole numbers."""
    each = (column for batch in resampled_counts(clusters, seed) for column in batch.T)
    return np.fromiter(each, np.dtype((np.int32, len(clusters))), resamples).T


def _draws(count: int, seed: int, size: int) -> Iterator[np.ndarray]:
    """Yield batches of resamples. `size` is how many numbers the caller holds for each one."""
    at_once = _AT_ONCE_IF_LARGE if size > _LARGE else max(_AT_ONCE, _IN_A_BATCH // size)
    kept = _of_few if count <= _FEW else _of_many
    resamples = kept(count, seed, RESAMPLES)
    return (resamples[first : first + at_once] for first in range(0, RESAMPLES, at_once))


def _resamples(count: int, seed: int, resamples: int) -> np.ndarray:
    # NumPy promises that this generator's stream never changes, which stored runs rely on.
    generator = np.random.RandomState(seed)
    drawn = np.empty((resamples, count), np.min_scalar_type(count))
    for rows in np.array_split(drawn, drawn.size // _IN_A_BATCH + 1):
        rows[:] = generator.randint(count, size=rows.shape, dtype=np.int32)
    return drawn


# Every score and prompt condition has the same resamples, and so has every topic of one size.
_of_few, _of_many = lru_cache(maxsize=100)(_resamples), lru_cache(maxsize=2)(_resamples)


def mean_of(values: Sequence[float], items: Sequence[DatasetItem], seed: int) -> Estimate:
    array = np.array(values)
    return Estimate.of(float(array.mean()), resampled_means(array, clusters_of(items)[1], seed))
