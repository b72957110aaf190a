"""Model every group's shares, and check on held-out answers how much the model helps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tabular.steps import steps
from weighting.dataset import ALL
from weighting.estimation.answers import Answers
from weighting.estimation.modelled import factors
from weighting.estimation.modelled.contrasts import contrasts_of
from weighting.estimation.modelled.held_out import Gain, trials, verdict
from weighting.estimation.modelled.mean_scores import shared_error
from weighting.estimation.modelled.shares import Estimator, Figures
from weighting.estimation.subgroups import Grouping
from weighting.estimation.variance import Design

# The answers are dealt into this many folds. One is held out, or in a small study several in turn.
FOLDS, MOST_HELD_OUT = 10, 5
ANSWERS_REFITTED = 300_000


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
    fold = np.random.default_rng(seed).integers(FOLDS, size=len(answers.column))
    tried = []
    for held in range(np.clip(ANSWERS_REFITTED // max(len(fold), 1), 1, MOST_HELD_OUT)):
        model = fit_model(answers.take(fold != held), keys, design, variables)
        tried.append(trials(model, answers.take(fold == held), list(members.values())))
        start = model.factors
        del model  # Two sets of residuals would double the memory.
    whole = fit_model(answers, keys, design, variables, start)
    return [
        Group(
            variable,
            level,
            int(inside.sum()),
            whole.figures(inside),
            *verdict(folds, design),
            shared_error(whole.factors, design, whole.n, inside),
        )
        for ((variable, level), inside), *folds in zip(
            steps(members.items(), "group"), *tried, strict=True
        )
    ]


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


def _traits(variables: Sequence[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """Return a centred column for each distinct level, and one for the log weight."""
    levels = (codes == code for codes in variables for code in range(codes.max() + 1))
    distinct = {level.tobytes(): level for level in levels}
    traits = np.column_stack([*distinct.values(), np.log(weights) / 2])
    return traits - traits.mean(axis=0)
