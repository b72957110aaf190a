"""Work out how far a linearised standard error can be trusted, from the clusters that it rests on.

With many clusters of like weight, the degrees of freedom are clusters less strata. With few, or
with a few that outweigh the rest, the linearised variance is too small and is less steady than that
count says. Both are then corrected under a working model, which looks at who answered and at their
weights, and never at what they said. The variance is scaled to be unbiased in the model, after Bell
and McCaffrey (2002). The degrees of freedom are the effective number of clusters beside the
largest. Satterthwaite's, which those authors use, doubled the intervals' width beside one giant
event.

In the model, a cluster with the share h of a mean's weight adds v = ρ·h² + (1 − ρ)·Σs² to its
variance V, where s is each member's share. Without clusters, each person is one.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from surveys.sampling.error_bound import Z
from weighting.estimation.variance import Design

# The ρ of the working model: how much two people of one cluster are taken to resemble each other.
ALIKE = 0.1
# Nothing is corrected from this effective number of clusters, V² / Σv², so long as calibration
# leaves this much of their differences in the residuals.
MANY_CLUSTERS, MOST_KEPT = 50, 0.9
# A variance that is expected to be a smaller part of the true one than this tells nothing.
_NOTHING = 1e-9


@dataclass(frozen=True)
class Support:
    """Hold what an interval or a test needs beside the standard error, for each statistic.

    The estimate's error over `widening` times its standard error follows Student's t on `df`. Both
    are NaN where there is no standard error, as with one answer.

    `clusters` counts those with an answer, and `effective_clusters` is the number of equal ones
    that would tell as much. Where `is_lone`, the answers come from one cluster, or from one on each
    side of a contrast, and the standard error to widen is the unclustered one. `least_size` is the
    effective size if everyone in a cluster answered alike.
    """

    df: np.ndarray
    widening: np.ndarray
    clusters: np.ndarray
    effective_clusters: np.ndarray
    is_lone: np.ndarray
    least_size: np.ndarray

    @property
    def t(self) -> np.ndarray:
        """Return the quantile of a 95% interval."""
        from scipy import special  # It takes longer to import than most runs take.

        return special.stdtrit(self.df, 0.975)

    @property
    def inflation(self) -> np.ndarray:
        """Return the factor by which a variance gives this interval with the normal quantile."""
        return (self.widening * self.t / Z) ** 2

    def half_width(self, se: np.ndarray) -> np.ndarray:
        """Return the distance from an estimate to either end of its 95% interval."""
        return self.t * self.widening * se

    def p_value(self, estimate: np.ndarray, se: np.ndarray) -> np.ndarray:
        """Return the two-sided p of each estimate against zero, or NaN where `se` is zero."""
        from scipy import special

        ratio = np.abs(estimate) / np.where(se > 0, self.widening * se, np.nan)
        return 2 * special.stdtr(self.df, -ratio)


def support(
    design: Design,
    respondent: np.ndarray,
    column: np.ndarray,
    width: int,
    weights: np.ndarray | None = None,
    second: np.ndarray | None = None,
) -> Support:
    """Return the degrees of freedom and the widening of `width` means, or contrasts of two.

    Args:
        design: The design of the whole sample.
        respondent: Who gave each answer that counts. For a group, give only its answers.
        column: The statistic that each answer counts in. No respondent comes twice in one.
        width: The number of statistics.
        weights: Each answer's weight, on any scale. By default it is its respondent's.
        second: For a contrast, which answers are of the group that is subtracted.
    """
    own = design.weights[respondent] if weights is None else weights
    sides = [own] if second is None else [own * ~second, own * second]
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = [side / np.bincount(column, side, width)[column] for side in sides]
        cells = _Cells(design, respondent, column, width, shares)
        df, widening = cells.corrections()
        is_lone = np.isnan(df) & (cells.variance > 0) & (design.clusters is not None)
        if is_lone.any():
            some = is_lone[column]
            theirs = [side[some] for side in shares]
            people = _Cells(design.unclustered, respondent[some], column[some], width, theirs)
            df_apart, widening_apart = people.corrections()
            widening_apart *= np.sqrt(cells.variance / people.variance)
            df, widening = np.where(is_lone, (df_apart, widening_apart), (df, widening))
        least_size = 1 / reduce(np.add, (cells.total(h**2) for h in cells.h))
        return Support(df, widening, cells.count, cells.effective_count, is_lone, least_size)


def group_support(design: Design, members: np.ndarray) -> Support:
    """Return the support of one mean over all the respondents whom `members` marks.

    A mark may be a number, which multiplies their weight.
    """
    who = np.flatnonzero(members)
    return support(design, who, np.zeros_like(who), 1, (design.weights * members)[who])


class _Cells:
    """Hold h and v for each pair of a cluster and a statistic, on each side of a contrast."""

    def __init__(
        self,
        design: Design,
        respondent: np.ndarray,
        column: np.ndarray,
        width: int,
        shares: list[np.ndarray],
    ) -> None:
        self.design, self.width = design, width
        if design.clusters is None:
            self.unit, self.column = respondent, column
            self.h, self.v = shares, [side**2 for side in shares]
        else:
            cell, self.unit, self.column = _pairs(design.clusters[respondent], column, width)
            self.h = [np.bincount(cell, side) for side in shares]
            self.v = [
                ALIKE * h**2 + (1 - ALIKE) * np.bincount(cell, side**2)
                for h, side in zip(self.h, shares, strict=True)
            ]
        self.count = np.bincount(self.column, minlength=width)
        self.totals = [self.total(v) for v in self.v]
        self.variance, self.both = reduce(np.add, self.totals), reduce(np.add, self.v)
        self.effective_count = self.variance**2 / self.total(self.both**2)

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.column, values, self.width)

    def corrections(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the degrees of freedom and the widening, or NaN where clusters tell nothing."""
        counted, expected = self._within_strata()
        rest = reduce(np.add, map(self._without_largest, self.v))
        # Strata and margins use up degrees of freedom, in proportion.
        steady = self._perplexity(rest) * np.minimum(counted / self.total(rest > 0), 1)
        kept = np.ones(self.width)
        if self.design.clusters is not None and self.design.indicators:
            left = _left_by_calibration(self.design)[self.unit]
            kept = self.total(self.both * left) / self.variance
            steady *= self.total(rest * left) / self.total(rest)
        found = expected * kept / self.variance
        is_few = (self.effective_count < MANY_CLUSTERS) | (kept < MOST_KEPT)
        df = np.where(is_few, np.minimum(steady, counted), counted)
        widening = np.where(is_few, found**-0.5, 1)
        tells = np.where(found > _NOTHING, 1, np.nan)
        return np.fmax(df, 1) * tells, np.maximum(widening, 1) * tells

    def _within_strata(self) -> tuple[np.ndarray, np.ndarray]:
        """Return clusters less strata, and the expected value of the linearised variance.

        That is V + Σ_h n_h/(n_h−1)·Σ(V·d² − 2·v·d), where d is h less its mean in the stratum. A
        stratum costs a degree of freedom only where two of its clusters have answers.
        """
        design = self.design
        if design.strata is None:
            cell, stratum, column = self.column, np.zeros(self.width, int), np.arange(self.width)
        else:
            strata = design.stratum_of_unit[self.unit]
            cell, stratum, column = _pairs(strata, self.column, self.width)
        n, expected = design.units_in_stratum[stratum], self.variance
        for h, v, total in zip(self.h, self.v, self.totals, strict=True):
            of_h, of_v, of_hh, of_hv = (np.bincount(cell, x, len(n)) for x in (h, v, h * h, h * v))
            gain = total[column] * (of_hh - of_h**2 / n) - 2 * (of_hv - of_h * of_v / n)
            expected = expected + np.bincount(column, gain * n / (n - 1), self.width)
        costs = np.bincount(column, np.bincount(cell, minlength=len(n)) > 1, self.width)
        return self.count - np.maximum(costs, 1), expected

    def _without_largest(self, v: np.ndarray) -> np.ndarray:
        """Set each statistic's largest v to zero: that cluster mostly fixes the mean itself."""
        largest = np.zeros(self.width)
        np.fmax.at(largest, self.column, v)
        tied = np.flatnonzero(v == largest[self.column])
        rest = v.copy()
        rest[tied[np.unique(self.column[tied], return_index=True)[1]]] = 0
        return rest

    def _perplexity(self, v: np.ndarray) -> np.ndarray:
        """Return exp(−Σq·ln q), where q is v over its sum: k for k equal parts, or else fewer."""
        total = self.total(v)
        return total * np.exp(-self.total(v * np.log(np.where(v > 0, v, 1))) / total)


def _left_by_calibration(design: Design) -> np.ndarray:
    """Return the part of each cluster's own effect that stays in the calibration's residuals.

    A margin such as region, which everyone at an event shares, takes up much of that effect. The
    part is one less the cluster's leverage, over what its stratum's mean alone would leave.
    """
    assert design.indicators
    count, strata = len(design.stratum_of_unit), design.stratum_of_unit
    totals = design.indicators.totals_by(design.units, count, design.base)
    sizes = np.bincount(design.units, design.base)
    leverage = (totals * (design.inverse @ totals)).sum(axis=0) / sizes
    return np.clip((1 - leverage) / (1 - sizes / np.bincount(strata, sizes)[strata]), 0, 1)


def _pairs(
    groups: np.ndarray, column: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the number of each entry's pair of a group and a column, and each pair's two parts."""
    pair, keys = pd.factorize(groups.astype(np.int64) * width + column)
    return pair, keys // width, keys % width
