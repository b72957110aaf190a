"""Model every group's shares, and check on held-out answers how much the model helps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from weighting.dataset import ALL
from weighting.estimation.answers import Answers
from weighting.estimation.modelled import factors
from weighting.estimation.modelled.contrasts import contrasts_of
from weighting.estimation.modelled.shared_error import shared_error
from weighting.estimation.modelled.shares import Estimator, Figures
from weighting.estimation.shares import Shares, weighted_shares
from weighting.estimation.subgroups import Grouping
from weighting.estimation.variance import Design

HELD_OUT = 0.1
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


@dataclass(frozen=True)
class Group:
    """A group's modelled figures, and how they did against its direct ones and everyone's.

    `direct_error` is the squared error of its direct shares, on the scale of the gains.
    """

    variable: str
    level: str
    people: int
    figures: Figures
    held_out: int
    over_direct: Gain
    over_alike: Gain
    direct_error: float
    shared_error: float


def model_groups(
    answers: Answers,
    keys: np.ndarray,
    design: Design,
    groupings: Sequence[Grouping],
    margins: Sequence[np.ndarray],
    seed: int,
) -> list[Group]:
    """Return the modelled figures of everyone, and then of each level of each grouping.

    `keys` has each item's right option, or 0. `margins` have each person's level in the variables
    that were weighted on, which tell of their scores as the groupings do.
    """
    members = {(ALL, ALL): np.ones(len(design.weights), bool)} | {
        (grouping.variable, level): grouping.codes == code
        for grouping in groupings
        for code, level in enumerate(grouping.levels)
    }
    variables = [*(each.codes for each in groupings), *margins]
    is_held = np.random.default_rng(seed).random(len(answers.column)) < HELD_OUT
    trial = fit_model(answers.take(~is_held), keys, design, variables)
    checks, start = _checks(trial, answers.take(is_held), members), trial.factors
    del trial  # Two sets of residuals would double the memory.
    whole = fit_model(answers, keys, design, variables, start)
    return [
        Group(
            *name,
            int(inside.sum()),
            whole.figures(inside),
            *checks[name],
            shared_error(whole.factors, design, whole.n, inside),
        )
        for name, inside in members.items()
    ]


def _traits(variables: Sequence[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """Return a centred column for each distinct level, and one for the log weight."""
    levels = (codes == code for codes in variables for code in range(codes.max() + 1))
    distinct = {level.tobytes(): level for level in levels}
    traits = np.column_stack([*distinct.values(), np.log(weights) / 2])
    return traits - traits.mean(axis=0)


def fit_model(
    answers: Answers,
    keys: np.ndarray,
    design: Design,
    variables: Sequence[np.ndarray],
    start: factors.Factors | None = None,
) -> Estimator:
    """Fit the model. Each of `variables` has people's levels in one demographic, or −1."""
    traits = _traits(variables, design.weights)
    contrasts = contrasts_of(answers, keys)
    families = (keys > 0).astype(int)
    return Estimator(
        answers, contrasts, factors.fit(answers, contrasts, families, traits, start), design
    )


def _checks(
    trial: Estimator, held: Answers, members: dict[tuple[str, str], np.ndarray]
) -> dict[tuple[str, str], tuple[int, Gain, Gain, float]]:
    """Score each group's figures, and two rivals, on answers that none of them has seen."""
    seen, weights = trial.answers, trial.design.weights
    held = held.take(trial.n[held.item] > 0)
    alike, overall = trial.figures(members[ALL, ALL]).share, seen.shares(weights)
    checks = {}
    for name, inside in members.items():
        own = held.take(inside[held.respondent])
        direct = weighted_shares(seen.take(inside[seen.respondent]), weights)
        modelled = _errors(own, trial.figures(inside).share)
        rivals = (np.where(np.isnan(direct.share), overall, direct.share), alike)
        gains = (_gain(own, _errors(own, each) - modelled, trial.design) for each in rivals)
        error = _direct_error(own, direct, weights)
        checks[name] = (len(own.column), next(gains), next(gains), error)
    return checks


def _direct_error(held: Answers, direct: Shares, weights: np.ndarray) -> float:
    """Return the part of the direct shares' Brier score that is their own error.

    With H = 1 − Σp², shares from n effective answers err by H / n, and score H + H / n.
    """
    errors = _errors(held, direct.share) / (1 + direct.effective_n[held.column])
    own = weights[held.respondent]
    return float(np.nansum(own * errors) / own.sum()) if len(own) else np.nan


def _errors(answers: Answers, shares: np.ndarray) -> np.ndarray:
    """Return the Brier score of each answer, Σ(p − y)² over its item's options."""
    return answers.by_item(shares**2)[answers.column] - 2 * shares[answers.column] + 1


def _gain(answers: Answers, gains: np.ndarray, design: Design) -> Gain:
    """Return the weighted mean gain, with a standard error by person or by cluster."""
    people = answers.respondent
    units = people if design.clusters is None else design.clusters[people]
    count = len(np.unique(units))
    if len(np.unique(people)) < LEAST_CHECKED or count < 2:
        return Gain(np.nan, np.nan)
    weights = design.weights[people] / design.weights[people].sum()
    totals = np.bincount(units, weights * (gains - (mean := weights @ gains)))
    return Gain(float(mean), float(np.sqrt(totals @ totals * count / (count - 1))))
