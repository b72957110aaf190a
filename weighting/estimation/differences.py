"""Test the difference between two groups' means on every item, and hold the false discovery rate.

The usual test divides a difference by its linearised standard error. In a small cell that error is
itself unsteady, and is smallest just where the answers happen to agree, so among many thousands of
tests the smallest p values would be those of chance. A small cell must therefore pass a second
test too, which takes the error that it would have if both groups answered alike, and no more
degrees of freedom than its own size allows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tabular.steps import steps
from weighting.estimation.answers import Answers
from weighting.estimation.degrees_of_freedom import Support
from weighting.estimation.sides import Division, Whole
from weighting.estimation.subgroups import Grouping
from weighting.estimation.uncertainty import uncertainty
from weighting.estimation.variance import Design, variance

FALSE_DISCOVERY_RATE = 0.05
# With fewer answers on either side, a test could find next to nothing, and would only raise the
# bar for all the others.
FEWEST_ANSWERS = 10
# Under this effective number of clusters on a side, nothing tells a group's view from one event's.
FEWEST_CLUSTERS = 1.5
# The usual test stands from this effective size, times the squared skewness where that is over 1.
LARGE_CELL = 300


@dataclass(frozen=True)
class Contrast:
    """Hold, for each item, one group's mean less another's, with its 95% interval and its p.

    `se` is the linearised standard error, and needs two answers on each side. `low`, `high` and `p`
    are NaN where the difference cannot be tested.
    """

    difference: np.ndarray
    se: np.ndarray
    p: np.ndarray
    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    other_mean: np.ndarray
    n: np.ndarray
    other_n: np.ndarray


@dataclass(frozen=True)
class Difference:
    """Hold one level's contrast with everyone else, and each item's q among all of a run's."""

    grouping: Grouping
    level: str
    contrast: Contrast
    q: np.ndarray


def differences(
    groupings: Sequence[Grouping], answers: Answers, numbers: np.ndarray, design: Design
) -> list[Difference]:
    """Set each level against everyone else, with one false discovery rate over them all.

    Everyone else includes those who left a variable blank. Where people are grouped by their answer
    to an item, it is those who gave another answer, and that item is left out.
    """
    everyone, found = Whole(answers, numbers, design), []
    for grouping in steps(groupings, "variable"):
        compared = everyone
        if grouping.item is not None:
            has_answered = grouping.codes[answers.respondent] >= 0
            theirs = answers.take(has_answered & (answers.item != grouping.item))
            compared = Whole(theirs, numbers, design)
        for code, level in enumerate(grouping.levels):
            found.append((grouping, level, contrast(compared, grouping.codes == code)))
    q = q_values(np.array([each.p for *_, each in found]))
    return [Difference(*each, own) for each, own in zip(found, q, strict=True)]


def contrast(whole: Whole, first: np.ndarray) -> Contrast:
    """Return each item's mean among the respondents whom `first` marks, less that among the rest.

    The influence is the difference of the two means' own, so that the covariance from calibration
    and from shared clusters counts.
    """
    is_smaller, design = first.mean() <= 0.5, whole.layout.design
    influence = Division(whole, first if is_smaller else ~first)
    one, other = (influence.group, influence.rest)[:: 1 if is_smaller else -1]
    difference, fewest = one.mean - other.mean, np.minimum(one.n, other.n)
    if design.clusters is None:
        se = np.sqrt(variance(influence))
        rests_on = _on_people(np.minimum(one.n + other.n - 1, design.degrees_of_freedom))
    else:
        found = uncertainty(influence, *influence.sides())
        se, rests_on = found.se, found.support
    se = np.where(fewest > 1, se, np.nan)

    # A difference must pass both tests, and its interval is the wider of the two.
    is_tested = (fewest >= FEWEST_ANSWERS) & (FEWEST_CLUSTERS * rests_on.concentration <= 1)
    rests_on = replace(rests_on, df=np.where(is_tested, rests_on.df, np.nan))
    (spread, skewness), size = whole.values.moments, np.minimum(one.effective_n, other.effective_n)
    is_large = size >= LARGE_CELL * np.maximum(skewness**2, 1)
    if_alike = np.sqrt(spread * (1 / one.effective_n + 1 / other.effective_n))
    in_cell = _on_people(np.where(is_tested & ~is_large, np.maximum(size - 1, 1), np.nan))
    p = np.nan_to_num(rests_on.p_value(difference, se))
    p = np.where(is_large, p, np.maximum(p, in_cell.p_value(difference, if_alike)))
    reach = rests_on.half_width(se)
    reach = np.where(is_large, reach, np.maximum(reach, in_cell.half_width(if_alike)))
    p[np.isnan(reach)] = np.nan
    low, high = difference - reach, difference + reach
    return Contrast(difference, se, p, low, high, one.mean, other.mean, one.n, other.n)


def q_values(p: np.ndarray) -> np.ndarray:
    """Adjust p values of any shape together (Benjamini and Hochberg, 1995). A NaN is no test.

    SciPy has this too, in a module that takes longer to import than most runs take.
    """
    q, count = np.full(p.size, np.nan), np.count_nonzero(~np.isnan(p))
    order = p.argsort(axis=None)[:count][::-1]
    q[order] = np.minimum.accumulate(p.take(order) * (count / np.arange(count, 0, -1)))
    return q.reshape(p.shape)


def _on_people(df: np.ndarray) -> Support:
    """Return the support of a plain t test, which takes no pass over the answers."""
    zeros = np.zeros(len(df))
    return Support(df, zeros + 1, df + 1, df + 1, zeros > 0, df + 1, zeros)
