"""Intervals around a model's score in each group, and around its gap from everyone.

They hold for all groups at once, and allow for the choice of items, the survey's sampling error and
the shrinkage of modelled shares. docs/methods/scoring.md gives the reasons.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special

from scoring.stats.group_cells import Cells, Key, Source
from scoring.stats.intervals import Estimate

# A group's difference has been seen to shrink to a sixth, so up to five times a gap may be hidden.
MOST_HIDDEN = 5
# A model that gave a group's own commonest answers would gain 4·f times the variance of departures
# that the figures lack, where f, about 1, is the density of items on which two answers tie.
GAIN_FROM_KNOWING = 4
# As many groups as this are taken to show that no shared error averages out.
WORST_CASES = 2


def estimates(
    source: Source, name: str, clusters: np.ndarray, looks: int
) -> Iterator[tuple[int, int, Estimate, Estimate]]:
    """Yield each group's number, its items, its score and its gap, under the score `name`.

    `clusters` numbers each item's topic, or the item. `looks` counts the groups of all sources.
    """
    cells = source.by_score[name]
    groups = _Groups(cells, clusters, len(source.groups))
    gap, square, spread = map(groups.mean, (cells.gap, cells.gap**2, cells.spread))
    variance, shared, shared_by_all = (
        groups.mean(each).clip(0) * spread
        for each in (cells.variance, cells.shared, cells.shared_by_all)
    )
    if source.is_modelled:
        of_people, missed = square, (variance - shared).clip(0)
    else:  # Nothing is shrunken, but a gap also holds its item's own noise.
        of_people, missed = square * shared / np.maximum(variance, 1e-12), np.zeros_like(gap)
    coherence = _coherence(gap, of_people, shared, source.groups)
    unseen = np.minimum(GAIN_FROM_KNOWING * missed, np.sqrt(missed))
    hidden = np.abs(gap) * np.minimum(missed / np.maximum(square, 1e-12), MOST_HIDDEN)
    outward = np.maximum(unseen, np.minimum(hidden, np.sqrt(missed)))
    flips = np.maximum(*(np.abs(groups.mean(each)) for each in (cells.if_lower, cells.if_higher)))
    below, above = (flips + np.where(side * gap > 0, outward, unseen) for side in (-1, 1))

    level = 1 - (1 - 0.95 ** (1 / looks)) / 2  # Šidák's
    z, t = special.ndtri(level), special.stdtrit(np.maximum(groups.clusters - 1, 1), level)

    def around(values: np.ndarray, of_survey: np.ndarray, least: float) -> list[Estimate]:
        mean = groups.mean(values)
        # Items that happen to agree are no proof that the survey has no error on each.
        of_items = np.maximum(t**2 * groups.variance(values), z**2 * variance / groups.sizes)
        half = np.sqrt(of_items + z**2 * coherence * of_survey)
        low, high = np.clip([mean - half - below, mean + half + above], least, 1)
        # A release's shares are rounded, so a mean can pass 1 by a hair.
        rows = np.column_stack([mean, np.minimum(low, mean), np.maximum(high, mean)])
        return [Estimate(*row) for row in rows.tolist()]

    scores, gaps = around(cells.earned, shared + shared_by_all, 0), around(cells.gap, shared, -1)
    for number in np.flatnonzero(groups.items).tolist():
        yield number, int(groups.items[number]), scores[number], gaps[number]


def _coherence(
    gap: np.ndarray, square: np.ndarray, shared: np.ndarray, groups: Sequence[Key]
) -> float:
    """Return how much of a shared variance survives a mean over the model's choices.

    It is near 1 for a model that takes one camp's side throughout, and near 0 for one that guesses.
    Each group's squared gap over its mean `square` by item tells of it. Few groups tell little, so
    the worst case is counted among them. And since a gap holds its error, small gaps in many groups
    put a ceiling on it.
    """
    if not (tells := (square > 1e-12) & (shared > 0)).any():
        return 1
    levels = Counter(variable for (variable, _), own in zip(groups, tells, strict=True) if own)
    free = sum(max(count - 1, 1) for count in levels.values())
    found, most = (np.mean(gap[tells] ** 2 / each[tells]) for each in (square, shared))
    likely = (free * found + WORST_CASES) / (free + WORST_CASES)
    return float(min(likely, most * free / special.chdtri(free, 0.95), 1))


class _Groups:
    """Take means of a value per cell within each group, and their variance between clusters."""

    def __init__(self, cells: Cells, clusters: np.ndarray, count: int) -> None:
        self.group, self.count, width = cells.group, count, int(clusters.max()) + 1
        pairs, self.pair = np.unique(self.group * width + clusters[cells.item], return_inverse=True)
        self.group_of_pair = pairs // width
        self.items = np.bincount(self.group, minlength=count)
        self.sizes = np.maximum(self.items, 1)
        self.clusters = np.bincount(self.group_of_pair, minlength=count)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.group, values, self.count) / self.sizes

    def variance(self, values: np.ndarray) -> np.ndarray:
        """Return the variance of each group's mean. One cluster alone rules nothing out."""
        totals = np.bincount(self.pair, values - self.mean(values)[self.group])
        squares = np.bincount(self.group_of_pair, totals**2, self.count) / self.sizes**2
        return np.where(self.clusters > 1, squares * self.clusters / (self.clusters - 1).clip(1), 1)
