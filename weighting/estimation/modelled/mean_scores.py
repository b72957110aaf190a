"""Work out a group's mean scores, and how unsure they are.

Every figure of a group rests on the same mean scores, so their error moves all of them at once, and
no mean over items removes it. A model's gap in that group needs its size.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from weighting.estimation.degrees_of_freedom import Support, group_support
from weighting.estimation.modelled import triangles
from weighting.estimation.modelled.factors import Factors
from weighting.estimation.shared_bound import rounded_up
from weighting.estimation.variance import Design


class MeanScores:
    """A group's weighted `mean` scores, with the two covariances of its error.

    `sampled` comes of who was sampled, and `unplaced` of not knowing each member's own scores.
    `weights` are every respondent's share of the group.
    """

    def __init__(self, factors: Factors, design: Design, members: np.ndarray) -> None:
        self.weights, totals = _influence(factors.scores, design.weights * members)
        self.mean = self.weights @ factors.scores
        self.sampled = _sampled(totals, factors, design, members)
        self.unplaced = _unplaced(self.weights, factors)


def shared_error(factors: Factors, design: Design, n: np.ndarray, members: np.ndarray) -> float:
    """Return the standard error that the mean scores give a share of one half on a typical item.

    For a group it is that of its difference from everyone, and for everyone that of the share. It
    is rounded up coarsely. `n` has each item's answers, by which the items are weighted.
    """
    own, totals = _influence(factors.scores, design.weights * members)
    if not members.all():
        everyone, theirs = _influence(factors.scores, design.weights)
        own, totals = own - everyone, totals - theirs
    covariance = _sampled(totals, factors, design, members) + _unplaced(own, factors)
    variance = max(n @ ((s.mean @ covariance) * s.mean).sum(axis=1) for s in factors.slopes)
    return rounded_up(np.sqrt(variance / max(n.sum(), 1)) / 2)


def _influence(scores: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each person's share of the weight, and their part in the error of the mean scores."""
    weights = weights / weights.sum()
    return weights, weights[:, None] * (scores - weights @ scores)


def _sampled(
    totals: np.ndarray, factors: Factors, design: Design, members: np.ndarray
) -> np.ndarray:
    """Return the covariance of summed `totals`, by person or by cluster.

    It ignores the calibration and the strata, which errs on the wide side. By cluster, it is
    inflated so that the normal quantile gives the interval that direct estimates would get.
    """
    if design.clusters is None:
        return totals.T @ totals
    rests_on, people = clusters_support(design, members), np.arange(len(totals))
    # One cluster tells nothing of another, which may differ as much as a person.
    if rests_on.is_lone[0]:
        return np.atleast_2d(np.cov(factors.scores.T))
    totals = sparse.csr_array((np.ones(len(people)), (design.clusters, people))) @ totals
    count = totals.shape[0]
    return totals.T @ totals * count / (count - 1) * rests_on.inflation[0]


def _unplaced(weights: np.ndarray, factors: Factors) -> np.ndarray:
    return triangles.unpacked(factors.covariance @ weights**2)


def clusters_support(design: Design, members: np.ndarray) -> Support:
    """Return the support of a group's mean scores, whose variance ignores margins and strata."""
    return group_support(replace(design, indicators=None, strata=None), members)
