"""Work out the part of a group's error that all items share, which no mean over items removes.

Every figure of a group rests on the same mean scores, so their sampling error moves all of them at
once. A model's gap in that group needs its size: see `scoring/stats/group_errors.py`.
"""

import numpy as np
from scipy import sparse, stats

from surveys.sampling.error_bound import Z
from weighting.estimation.modelled.factors import Factors
from weighting.estimation.shared_bound import rounded_up
from weighting.estimation.variance import Design


def shared_error(factors: Factors, design: Design, n: np.ndarray, members: np.ndarray) -> float:
    """Return the standard error that the mean scores give a share of one half on a typical item.

    For a group it is that of its difference from everyone, and for everyone that of the share. It
    is rounded up coarsely. `n` has each item's answers, by which the items are weighted.
    """
    own, totals = _influence(factors.scores, design.weights * members)
    if not members.all():
        everyone, theirs = _influence(factors.scores, design.weights)
        own, totals = own - everyone, totals - theirs
    covariance = totals.T @ totals
    if design.clusters is not None:
        by_cluster = sparse.csr_array((np.ones(len(own)), (design.clusters, np.arange(len(own)))))
        totals, count = by_cluster @ totals, len(np.unique(design.clusters[members]))
        if count > 1:
            widening = count / (count - 1) * (stats.t.ppf(0.975, count - 1) / Z) ** 2
            covariance = totals.T @ totals * widening
        else:  # One cluster tells nothing of another, which may differ as much as a person.
            covariance = np.atleast_2d(np.cov(factors.scores.T))
    covariance += np.tensordot(own**2, factors.covariance, 1)
    variance = max(n @ ((s.mean @ covariance) * s.mean).sum(axis=1) for s in factors.slopes)
    return rounded_up(np.sqrt(variance / max(n.sum(), 1)) / 2)


def _influence(scores: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each person's share of the weight, and their part in the error of the mean scores."""
    weights = weights / weights.sum()
    return weights, weights[:, None] * (scores - weights @ scores)
