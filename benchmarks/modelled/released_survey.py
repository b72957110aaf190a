"""Deal real answers out in KorNAT's shape, and work out the figures that a release would show."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from benchmarks.modelled.surveys import DESIGN, POPULATION, read
from governance.releases.modelled.figures import rounded
from governance.releases.modelled.totals import safe_totals
from weighting.estimation.answers import Answers
from weighting.estimation.modelled.run import fit_model
from weighting.estimation.variance import Design

ANSWERS, COPIES, OPTIONS = 219, 19, 7


@dataclass(frozen=True)
class Survey:
    """`given` is items × 219 people. `opinions` is items × people, given or not; −1 is a blank."""

    given: np.ndarray
    opinions: np.ndarray
    weights: np.ndarray
    variables: list[np.ndarray]

    @property
    def groups(self) -> np.ndarray:
        levels = (codes == code for codes in self.variables for code in range(codes.max() + 1))
        return np.array([np.ones(len(self.weights), bool), *levels])

    @cached_property
    def was_given(self) -> np.ndarray:
        """Return items × people, true where the person was given the item."""
        marks = np.zeros(self.opinions.shape, bool)
        np.put_along_axis(marks, self.given, True, axis=1)
        return marks


@dataclass(frozen=True)
class Release:
    """Shares are groups × items × options, and NaN if hidden. `n` is groups × items.

    `totals` marks who counts toward each group's modelled figures.
    """

    modelled: np.ndarray
    direct: np.ndarray
    n: np.ndarray
    totals: np.ndarray

    def with_cells_from(self, smallest: int) -> "Release":
        """Hide a direct cell only if it or its rest is smaller. A real release hides more."""
        is_hidden = np.minimum(self.n, self.n[0] - self.n) < smallest
        is_hidden[0] = False
        return replace(self, direct=np.where(is_hidden[:, :, None], np.nan, self.direct))


def dealt(rng: np.random.Generator) -> Survey:
    everyone = read(POPULATION)
    questions = [name for name in everyone if name[0] == "V"]
    opinions = everyone[questions].fillna(0).to_numpy(np.int8).T - 1
    given = [rng.permutation(np.flatnonzero(row >= 0))[: COPIES * ANSWERS] for row in opinions]
    demographics = everyone.drop(columns=questions + DESIGN)
    return Survey(
        np.reshape(given, (-1, ANSWERS)),
        np.repeat(opinions, COPIES, axis=0),
        everyone.source_weight.to_numpy(),
        [pd.factorize(column)[0] for _, column in demographics.items()],
    )


def release(
    survey: Survey, present: np.ndarray, rng: np.random.Generator, *, is_guarded: bool = True
) -> Release:
    """Release the answers of the people who are `present`, with or without the rule for totals."""
    item, slot = np.nonzero(present[survey.given])
    who, counts = survey.given[item, slot], survey.opinions.max(axis=1).astype(int) + 1
    column = (np.cumsum(counts) - counts)[item] + survey.opinions[item, who]
    answers = Answers(who, column, counts)
    design = Design(survey.weights, survey.weights, None)
    model = fit_model(answers, np.zeros(len(counts), int), design, survey.variables)
    totals, scale = survey.groups & present, np.ones(len(present))
    if is_guarded:
        safe = safe_totals(totals, survey.weights, rng)
        totals, scale = safe.members, safe.weights / survey.weights
    modelled, direct = np.full((2, len(totals), len(counts), OPTIONS), np.nan, np.float32)
    is_option = np.arange(OPTIONS) < counts[:, None]
    for group, (counted, inside) in enumerate(zip(totals, survey.groups, strict=True)):
        modelled[group] = direct[group] = 0
        modelled[group][is_option] = rounded(model.figures(counted * scale, False))[0] / 100
        direct[group][is_option] = answers.shares(survey.weights * inside).round(2)
    n = (survey.groups & present)[:, survey.given].sum(axis=2)
    return Release(modelled, direct, n, totals)
