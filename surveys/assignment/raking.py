"""Rake a sample that is still coming in. Unlike the final weighing, it never refuses."""

from collections.abc import Mapping, Sequence

import numpy as np

from surveys.sampling.population import counted_as

MOST_SWEEPS = 50
CLOSE_ENOUGH = 1e-4


def rake(
    people: Sequence[Mapping[str, str]],
    base: Sequence[float],
    targets: Mapping[str, Mapping[str, float]],
) -> list[float]:
    """Return weights of mean 1 by iterative proportional fitting (Deming and Stephan).

    Those who declined, or whose level has no target, keep their base-weighted share. The target of
    a level that nobody has yet is spread over the others. Targets that contradict each other give
    the weights of the last sweep.
    """
    weights = np.array(base) / np.mean(base)
    margins = [
        _margin([counted_as(each.get(stratum, ""), shares) for each in people], shares, weights)
        for stratum, shares in targets.items()
    ]
    for _ in range(MOST_SWEEPS):
        before = weights
        for codes, wanted in margins:
            weights = weights * (wanted / np.bincount(codes, weights))[codes]
        if np.allclose(weights, before, rtol=CLOSE_ENOUGH, atol=0):
            break
    return weights.tolist()


def _margin(
    labels: list[str], shares: Mapping[str, float], base: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each person's level as a number, and the sum of weights wanted for each level."""
    levels, codes = np.unique(labels, return_inverse=True)
    wanted = np.bincount(codes, base)
    targets = np.array([shares.get(level, 0.0) for level in levels])
    aimed = targets > 0
    wanted[aimed] = targets[aimed] / targets.sum() * wanted[aimed].sum()
    return codes, wanted
