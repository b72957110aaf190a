"""Check each group's figures on answers that the model has not seen, against two rivals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tabular.steps import steps
from weighting.estimation.answers import Answers
from weighting.estimation.modelled.shares import Estimator
from weighting.estimation.shares import weighted_shares
from weighting.estimation.variance import Design

# A gain counts where it is this many standard errors, which is one-sided 2.5%.
CLEAR = 1.96
# A gain of fewer people has no standard error to speak of.
LEAST_CHECKED = 10


@dataclass(frozen=True)
class Gain:
    """How much lower the squared error on held-out answers is than a rival's, summed over options.

    That is also how much lower the squared error of the shares is. It is NaN if too few answered.
    """

    value: float
    se: float

    @property
    def is_clear(self) -> bool:
        return self.value > CLEAR * self.se


class Trial(NamedTuple):
    """One group's held-out answers, and what each of them showed.

    `over_direct` and `over_alike` are how much lower its Brier score was under the model.
    `direct_error` is the part of the direct shares' score that is their own error.
    """

    respondent: np.ndarray
    item: np.ndarray
    over_direct: np.ndarray
    over_alike: np.ndarray
    direct_error: np.ndarray


def trials(model: Estimator, held: Answers, groups: Sequence[np.ndarray]) -> list[Trial]:
    """Score each group, of which the first is everyone, on answers that `model` has not seen."""
    seen, weights = model.answers, model.design.weights
    held = held.take(model.n[held.item] > 0)
    alike, overall = model.shares(groups[0]), seen.shares(weights)
    found = []
    for inside in steps(groups, "check"):
        own = held.among(inside)
        direct = weighted_shares(seen.among(inside), weights)
        modelled = _brier(own, model.shares(inside))
        of_direct = _brier(own, np.where(np.isnan(direct.share), overall, direct.share))
        # With H = 1 − Σp², shares from n effective answers err by H / n, and score H + H / n.
        error = np.nan_to_num(_brier(own, direct.share) / (1 + direct.effective_n[own.column]))
        gains = of_direct - modelled, _brier(own, alike) - modelled
        found.append(Trial(own.respondent, own.item, *gains, error))
    return found


def verdict(folds: Sequence[Trial], design: Design) -> tuple[int, Gain, Gain, float]:
    """Return a group's number of held-out answers, its two gains, and the direct shares' error."""
    pooled = Trial(*map(np.concatenate, zip(*folds, strict=True)))
    weights = design.weights[pooled.respondent]
    return (
        len(weights),
        _gain(pooled, pooled.over_direct, design),
        _gain(pooled, pooled.over_alike, design),
        float(np.average(pooled.direct_error, weights=weights)) if len(weights) else np.nan,
    )


def _brier(answers: Answers, shares: np.ndarray) -> np.ndarray:
    """Return the Brier score of each answer, Σ(p − y)² over its item's options."""
    return answers.by_item(shares**2)[answers.column] - 2 * shares[answers.column] + 1


def _gain(trial: Trial, gains: np.ndarray, design: Design) -> Gain:
    """Return the weighted mean gain, with a standard error by item and by person or cluster."""
    people = trial.respondent
    units = people if design.clusters is None else design.clusters[people]
    count = len(np.unique(units))
    if len(np.unique(people)) < LEAST_CHECKED or count < 2:
        return Gain(np.nan, np.nan)
    weights = design.weights[people] / design.weights[people].sum()
    parts = weights * (gains - (mean := weights @ gains))
    by_unit, by_item = np.bincount(units, parts), np.bincount(trial.item, parts)
    variance = by_unit @ by_unit * count / (count - 1) + max(by_item @ by_item - parts @ parts, 0)
    return Gain(float(mean), float(np.sqrt(variance)))
