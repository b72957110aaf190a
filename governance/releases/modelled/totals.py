"""Choose who counts toward each released group's mean scores, and with what weight.

Three steps make the means safe to add and subtract:

1. People are left out until every combination of groups holds 30 of them.
2. Weights are trimmed until nobody holds over 1/25 of any combination's Σd², or at worst 1/10.
3. Each weight is raised or lowered by a secret lot, which every release draws anew.

The lots make everyone in a group part of its change between two releases, however few of them came,
went, answered more or were weighed differently. That holds without knowing who is who, so it covers
people who withdrew, and people who return under another id.
"""

from dataclasses import dataclass

import numpy as np

from governance.releases.modelled.isolation import Combination, is_implied, leverages, too_narrow
from tabular.smallest_cell import SMALLEST_CELL, SMALLEST_MODELLED_GROUP

# Figures that stood for less of a group than the rest would not be that group's.
MOST_LEFT_OUT = 0.25
# Leaving this much of a group out moves its figures by less than their rounding.
UNNOTICED = 0.01
# The later limits are for people in several narrow combinations, where no weights meet the first.
MOST_HELD = (1 / 25, 1 / 18, 1 / 13, 1 / 10)
# A weight is multiplied or divided by this. It adds 15% to the variance of a group's mean scores.
LOT = 1.5
_TRIMS = 100


@dataclass(frozen=True)
class Totals:
    """Hold the `members` of each group's total, as groups × people, and the people's `weights`.

    A group that gets no figures has no members.
    """

    members: np.ndarray
    weights: np.ndarray

    @property
    def is_released(self) -> np.ndarray:
        return np.asarray(self.members.any(axis=1))


def safe_totals(groups: np.ndarray, weights: np.ndarray, rng: np.random.Generator) -> Totals:
    """Return totals that isolate nobody. `groups` is groups × people, and the first is everyone.

    `rng` must be secret from readers, and differ from one release to the next.
    """
    offered = groups & (weights > 0)
    offered[1:] &= offered[1:].sum(axis=1, keepdims=True) >= SMALLEST_MODELLED_GROUP
    while offered[0].any():
        try:
            members = _separated(offered, rng)
            trimmed = _trimmed(members, weights)
        except _Inseparable as failure:
            sizes = np.where(failure.involved & offered.any(axis=1), offered.sum(axis=1), np.inf)
            offered[1 + sizes[1:].argmin() if np.isfinite(sizes[1:]).any() else 0] = False
        else:
            return Totals(members, trimmed * LOT ** rng.choice([-1.0, 1.0], len(weights)))
    return Totals(np.zeros_like(groups), weights)


class _Inseparable(Exception):
    """Say that the smallest group that matters to a combination has to go without figures."""

    def __init__(self, coefficient: np.ndarray) -> None:
        self.involved = np.abs(coefficient) >= np.abs(coefficient).max() / 2


def _separated(groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Leave people out until no combination is narrow, each time in the way that costs least."""
    members, sizes = groups, groups.sum(axis=1).clip(1)

    def harm(changed: np.ndarray) -> float:
        """Return the largest share that a group which loses people now has lost in all."""
        is_touched = (changed != members).any(axis=1)
        return max(((groups & ~changed).sum(axis=1) / sizes)[is_touched].max(), UNNOTICED)

    while narrow := too_narrow(members):
        without = members & (np.abs(narrow.part) < 0.99 * np.abs(narrow.part).max())
        best = min([without, *_widened(members, narrow, rng)], key=harm)
        if harm(best) > MOST_LEFT_OUT:
            raise _Inseparable(narrow.coefficient)
        members = best
    return members


def _widened(
    members: np.ndarray, narrow: Combination, rng: np.random.Generator
) -> list[np.ndarray]:
    """Return the ways to add people to a combination by leaving them out of one group only.

    That keeps in the few who were isolated, which matters where they are much of a small group.
    """
    strength = np.abs(narrow.coefficient) / np.abs(narrow.part).max()
    ways = []
    for group in np.flatnonzero((strength > 0.01) & ~is_implied(members)):
        needed = int(np.ceil((SMALLEST_CELL - narrow.people) / min(strength[group], 1) - 1e-6))
        others = np.flatnonzero(members[group] & (np.abs(narrow.part) < 1e-6))
        if 0 < needed <= len(others):
            ways.append(members.copy())
            ways[-1][group, rng.choice(others, needed, replace=False)] = False
    return ways


def _trimmed(members: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Lower the weights of those who would hold too much of a combination."""
    for most in MOST_HELD:
        trimmed = weights
        for _ in range(_TRIMS):
            held = leverages(members, trimmed)
            if held.max() <= most:
                return trimmed
            # A little past the limit, since trimming one person gives the others more.
            aim = 0.97 * most
            trimmed = trimmed * np.sqrt(aim / held.clip(aim))
    rows = members * trimmed
    raise _Inseparable(np.linalg.lstsq(rows.T, np.arange(len(held)) == held.argmax())[0])
