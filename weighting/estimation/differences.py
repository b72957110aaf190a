"""Test the difference between two groups' means on every item, and hold the false discovery rate.

The usual test divides a difference by its linearised standard error. In a small cell that error is
itself unsteady, and is smallest just where the answers happen to agree, so among many thousands of
tests the smallest p values would be those of chance. A small cell must therefore pass a second
test too, which takes the error that it would have if both groups answered alike, and no more
degrees of freedom than its own size allows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from weighting.estimation.answers import Answers
from weighting.estimation.degrees_of_freedom import Support
from weighting.estimation.subgroups import Grouping
from weighting.estimation.uncertainty import uncertainty
from weighting.estimation.values import Averages, Values, averages, influence_on_mean
from weighting.estimation.variance import Design, Influence, variance

FALSE_DISCOVERY_RATE = 0.05
# With fewer answers on either side, a test could find next to nothing, and would only raise the
# bar for all the others.
FEWEST_ANSWERS = 10
# Under this effective number of clusters on a side, nothing tells a group's view from one event's.
FEWEST_CLUSTERS = 1.5
# The usual test stands from this effective size, times the squared skewness where that is over 1.
LARGE_CELL = 300
# A variance under this is the rounding error of answers that are all the same.
_NO_SPREAD = 1e-12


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
    values, found = Values.of(answers, numbers, design.weights), []
    for grouping in groupings:
        compared = values
        if grouping.item is not None:
            has_answered = grouping.codes[values.respondent] >= 0
            compared = values.take(has_answered & (values.item != grouping.item))
        for code, level in enumerate(grouping.levels):
            members = grouping.codes == code
            found.append((grouping, level, contrast(compared, design, members, ~members)))
    q = q_values(np.array([each.p for *_, each in found]))
    return [Difference(*each, own) for each, own in zip(found, q, strict=True)]


def contrast(values: Values, design: Design, first: np.ndarray, second: np.ndarray) -> Contrast:
    """Return each item's mean among `first` less that among `second`, which mark respondents.

    Nobody may be in both. The influence is the difference of the two means' own, so that the
    covariance from calibration and from shared clusters counts.
    """
    if not (either := first | second).all():
        values = values.take(either[values.respondent])
    is_second = second[values.respondent]
    cell = values.item + values.width * is_second
    sides = averages(values, cell, 2 * values.width)
    means, counts = sides.mean.reshape(2, -1), sides.n.reshape(2, -1)
    difference, fewest = means[0] - means[1], counts.min(axis=0)

    z = influence_on_mean(values, cell, sides, design.weights)
    z[is_second] *= -1
    influence = Influence(values.respondent, values.item, z, values.width)
    if design.clusters is None:
        se = np.sqrt(variance(design, influence))
        rests_on = _on_people(np.minimum(counts.sum(axis=0) - 1, design.degrees_of_freedom))
    else:
        found = uncertainty(design, influence, values.weight, is_second)
        se, rests_on = found.se, found.support
    se = np.where(fewest > 1, se, np.nan)

    # A difference must pass both tests, and its interval is the wider of the two.
    if_alike, in_cell, is_large = _small_cell_test(values, sides)
    p = np.nan_to_num(rests_on.p_value(difference, se))
    p = np.where(is_large, p, np.maximum(p, in_cell.p_value(difference, if_alike)))
    reach = rests_on.half_width(se)
    reach = np.where(is_large, reach, np.maximum(reach, in_cell.half_width(if_alike)))
    is_untested = (fewest < FEWEST_ANSWERS) | np.isnan(reach)
    if design.clusters is not None:
        is_untested |= _is_one_cluster(design.clusters, values, cell, sides)
    p[is_untested] = reach[is_untested] = np.nan
    return Contrast(difference, se, p, difference - reach, difference + reach, *means, *counts)


def q_values(p: np.ndarray) -> np.ndarray:
    """Adjust p values of any shape together (Benjamini and Hochberg, 1995). A NaN is no test."""
    q, is_tested = np.full(p.shape, np.nan), ~np.isnan(p)
    if is_tested.any():
        from scipy import stats  # It takes longer to import than most runs take.

        q[is_tested] = stats.false_discovery_control(p[is_tested])
    return q


def _on_people(df: np.ndarray) -> Support:
    """Return the support of a plain t test, which takes no pass over the answers."""
    return Support(df, np.ones(len(df)), df + 1, df + 1, np.zeros(len(df), bool), df + 1)


def _is_one_cluster(
    clusters: np.ndarray, values: Values, cell: np.ndarray, sides: Averages
) -> np.ndarray:
    """Say of each item whether most of a side's weight lies in a single cluster."""
    from scipy import sparse  # It takes longer to import than most runs take.

    where, shape = (clusters[values.respondent], cell), (clusters.max() + 1, len(sides.n))
    squares = sparse.csc_array((values.weight, where), shape).power(2).sum(axis=0)
    return (sides.total**2 < FEWEST_CLUSTERS * squares).reshape(2, -1).any(axis=0)


def _small_cell_test(values: Values, sides: Averages) -> tuple[np.ndarray, Support, np.ndarray]:
    """Return the error if both sides answered alike, its support, and which items do without."""
    totals, sizes = sides.total.reshape(2, -1), sides.effective_n.reshape(2, -1)
    total, size = totals.sum(axis=0), sizes.min(axis=0)
    mean = (sides.mean.reshape(2, -1) * totals).sum(axis=0) / total
    deviation = values.value - mean[values.item]
    squares = values.weight * deviation**2
    spread = np.bincount(values.item, squares, values.width) / total
    spread[spread < _NO_SPREAD] = np.nan
    skewness = np.bincount(values.item, squares * deviation, values.width) / total / spread**1.5

    is_large = size >= LARGE_CELL * np.maximum(skewness**2, 1)
    if_alike = np.sqrt(spread * (1 / sizes).sum(axis=0))
    return if_alike, _on_people(np.maximum(size - 1, 1)), is_large
