"""Widen a sample's intervals, so that they hold the score of all the items however few were asked.

A bootstrap of few items is too narrow, and has no width at all where they all earned the same.
"""

from dataclasses import replace
from math import inf, sqrt
from typing import TypeVar

from scoring.stats.distributions import Distributions
from scoring.stats.findings import Findings
from scoring.stats.intervals import Estimate
from scoring.stats.scores import BEST_CONSTANT, Score

Scored = TypeVar("Scored", Findings, Distributions)


def widened(estimate: Estimate, count: int, least: float, most: float) -> Estimate:
    """Return the interval of a mean over `count` items, each of which earns `least` to `most`.

    It is stretched from the normal to Student's t. It also allows for the largest share of items
    that a sample would miss altogether once in forty times, as Clopper and Pearson's does.
    """
    value, unseen = estimate.value, _unseen(count)
    low, high = _stretched(estimate, count)
    low = max(min(low, value - unseen * (value - least)), least)
    high = min(max(high, value + unseen * (most - value)), most)
    return Estimate(value, min(low, value), max(high, value))


def of_sample(found: Scored) -> Scored:
    """Return findings with the interval of each score widened, and that of its skill."""
    return replace(found, scores={name: _of_sample(each) for name, each in found.scores.items()})


def is_sampled(score: Score) -> bool:
    """Tell whether a limit leaves out any of a score's items. It keeps all the open prompts."""
    return score.resampled != "writers"


def _of_sample(score: Score) -> Score:
    if not is_sampled(score):
        return score
    estimate, skill = widened(score.estimate, score.items, 0, 1), score.skill
    if skill:
        best, constant = (score.baselines[each].value for each in ("best_possible", BEST_CONSTANT))
        skill = widened(skill, score.items, min(-constant / (best - constant), skill.low), 1)
    return replace(score, estimate=estimate, skill=skill)


def _unseen(count: int) -> float:
    return 1 - 0.025 ** (1 / count)


def _stretched(estimate: Estimate, count: int) -> tuple[float, float]:
    from scipy import special  # Only samples need SciPy.

    if count < 2:
        return -inf, inf
    by = float(special.stdtrit(count - 1, 0.975) / special.ndtri(0.975)) * sqrt(count / (count - 1))
    value = estimate.value
    return value - by * (value - estimate.low), value + by * (estimate.high - value)
