"""Predict how precise a survey's figures will be, before anyone has answered.

Each prediction is an effective size m: an option with share p will have the variance p(1 − p) / m.
The modelled ones follow the parts of the variance in `weighting.estimation.modelled.shares`. The
constants were measured on one real survey, as docs/methods/sampling.md describes.
"""

from dataclasses import dataclass
from statistics import NormalDist

from tabular.smallest_cell import SMALLEST_CELL

# The parts of an answer's variance that people's scores explain, and that they leave.
EXPLAINED, UNEXPLAINED = 0.15, 0.82
# What the errors in an item's slopes add to that: for everyone, and more for a small group.
OF_SLOPES, OF_SLOPES_APART = 0.05, 0.75
# The variance of what is peculiar to a small group on single items.
PECULIAR = 0.001
# The variance of a model's mark between items, and of its agreement between people.
BETWEEN_ITEMS, BETWEEN_PEOPLE = 0.02, 0.003


@dataclass(frozen=True)
class Sample:
    """Hold the people of a survey, and the usable answers that each item gets from them."""

    people: float
    answers: float
    design_effect: float


@dataclass(frozen=True)
class Precision:
    """Hold what one group, or everyone, can expect on an item."""

    people: float
    effective_people: float
    answers: float
    direct: float
    modelled: float

    def score_size(self, items: int) -> float:
        """Return the effective size whose error bound is that of a model's score on value items.

        The score is a mean over items of one option's share. Errors of single items average out,
        but the choice of items and of people does not.
        """
        of_items = (BETWEEN_ITEMS + 0.25 / self.modelled) / items
        return 0.25 / (of_items + BETWEEN_PEOPLE / self.effective_people)


def predict(sample: Sample, share: float = 1, design_effect: float | None = None) -> Precision:
    """Predict the precision for a group that is `share` of the respondents, or for everyone.

    `design_effect` is that of the weights within the group, where it is not the whole sample's.
    """
    effect = design_effect or sample.design_effect
    people, answers = sample.people * share, sample.answers * share
    # The rest of the sample is what a group can differ from, so everyone is not apart at all.
    apart = (1 - share) ** 2
    # The item's regression is unweighted, so no design effect falls on it.
    of_item = (UNEXPLAINED + OF_SLOPES + OF_SLOPES_APART * apart) / sample.answers
    peculiar = PECULIAR * apart
    if answers >= SMALLEST_CELL:  # The group's own answers then tell part of it.
        peculiar /= 1 + peculiar * answers / effect / UNEXPLAINED
    variance = of_item + EXPLAINED * effect / people + peculiar
    return Precision(people, people / effect, answers, answers / effect, 1 / variance)


def chance_of(least: int, expected: float, share: float) -> float:
    """Return the chance that a group that is `share` of a sample has at least `least` in it.

    The count is binomial, which is near enough to normal at 30 or more.
    """
    spread = (expected * (1 - share)) ** 0.5
    if spread < 1e-6:
        return float(expected >= least)
    return 1 - NormalDist(expected, spread).cdf(least - 0.5)
