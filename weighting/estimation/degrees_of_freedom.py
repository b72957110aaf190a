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

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from surveys.sampling.error_bound import Z
from weighting.estimation.bins import Bins, run_totals
from weighting.estimation.variance import Design, Layout

# The ρ of the working model: how much two people of one cluster are taken to resemble each other.
ALIKE = 0.1
# Nothing is corrected from this effective number of clusters, V² / Σv², so long as calibration
# leaves this much of their differences in the residuals.
MANY_CLUSTERS, MOST_KEPT = 50, 0.9
# A variance that is expected to be a smaller part of the true one than this tells nothing.
_NOTHING = 1e-9
# Two clusters whose v differ by less than this part are equal but for rounding.
_TIED = 1e-11


@dataclass(frozen=True)
class Support:
    """Hold what an interval or a test needs beside the standard error, for each statistic.

    The estimate's error over `widening` times its standard error follows Student's t on `df`. Both
    are NaN where there is no standard error, as with one answer.

    `clusters` counts those with an answer, and `effective_clusters` is the number of equal ones
    that would tell as much. Where `is_lone`, the answers come from one cluster, or from one on each
    side of a contrast, and the standard error to widen is the unclustered one. `least_size` is the
    effective size if everyone in a cluster answered alike. `concentration` is Σh², on the side
    where that is greater.
    """

    df: np.ndarray
    widening: np.ndarray
    clusters: np.ndarray
    effective_clusters: np.ndarray
    is_lone: np.ndarray
    least_size: np.ndarray
    concentration: np.ndarray

    @cached_property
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


@dataclass(frozen=True)
class Side:
    """Hold a mean's Σw and Σw² in each of a layout's `in_units`. `at` gives some entries' w."""

    weights: np.ndarray
    squares: np.ndarray
    at: Callable[[np.ndarray], np.ndarray]

    @classmethod
    def of(cls, layout: Layout, weights: np.ndarray) -> "Side":
        total = layout.in_units.entries.total
        return cls(total(weights), total(weights**2), weights.take)


def support(layout: Layout, *sides: np.ndarray | Side) -> Support:
    """Return the degrees of freedom and the widening of some means, or contrasts of two.

    Args:
        layout: The answers that count, in the design of the whole sample. For a group, give only
            its answers.
        sides: Each answer's weight, on any scale. By default it is its respondent's. A contrast has
            one array for each group, with 0 for the answers of the other. A `Side` has them
            summed already.
    """
    summed = [s if isinstance(s, Side) else Side.of(layout, s) for s in sides or [layout.weights]]
    with np.errstate(divide="ignore", invalid="ignore"):
        cells = _Shares(layout, summed)
        df, widening = cells.corrections()
        is_lone = np.isnan(df) & (cells.variance > 0) & (layout.design.clusters is not None)
        if is_lone.any():
            theirs, rows = layout.unclustered(is_lone)
            people = _Shares(theirs, [Side.of(theirs, side.at(rows)) for side in summed])
            df_apart, widening_apart = people.corrections()
            widening_apart *= np.sqrt(cells.variance / people.variance)
            df, widening = np.where(is_lone, (df_apart, widening_apart), (df, widening))
        squares = np.array(cells.concentrations)
        counts = cells.count, cells.effective_count
        return Support(df, widening, *counts, is_lone, 1 / squares.sum(axis=0), squares.max(axis=0))


def group_support(design: Design, members: np.ndarray) -> Support:
    """Return the support of one mean over all the respondents whom `members` marks.

    A mark may be a number, which multiplies their weight.
    """
    who = np.flatnonzero(members)
    return support(Layout(design, who, np.zeros_like(who), 1), (design.weights * members)[who])


class _Shares:
    """Hold v for each pair of a cluster and a statistic, on each side of a contrast.

    `in_strata` has each side's Σh, Σv, Σh² and Σh·v for each pair of a stratum and a statistic.
    """

    def __init__(self, layout: Layout, sides: Sequence[Side]) -> None:
        self.layout, self.design = layout, layout.design
        self.columns, self.total = layout.in_units.columns, layout.in_units.columns.total
        if self.design.strata is None:
            self.strata, self.stratum = self.columns, np.zeros(layout.width, int)
            self.of_strata = Bins(np.arange(layout.width), layout.width)
        else:
            cells = layout.units_in_strata
            self.strata, self.stratum, self.of_strata = cells.entries, cells.group, cells.columns
        self.v, self.in_strata = [], []
        for side in sides:
            # Scaling the sums to the side's whole weight is quicker than scaling each cell.
            weights, squared = self.strata.total(side.weights), side.weights**2
            whole = self.of_strata.total(weights)
            v = ALIKE * squared
            v += (1 - ALIKE) * side.squares
            v *= self.columns.each(whole**-2)
            whole = self.of_strata.each(whole)
            of_v, of_hh, of_hv = map(self.strata.total, (v, squared, side.weights * v))
            self.v.append(v)
            self.in_strata.append((weights / whole, of_v, of_hh / whole**2, of_hv / whole))
        self.count = self.columns.sizes
        self.totals = [self.of_strata.total(of_v) for _, of_v, _, _ in self.in_strata]
        self.concentrations = [self.of_strata.total(of_hh) for _, _, of_hh, _ in self.in_strata]
        self.variance, self.both = reduce(np.add, self.totals), reduce(np.add, self.v)
        self.effective_count = self.variance**2 / self.total(self.both**2)

    def corrections(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the degrees of freedom and the widening, or NaN where clusters tell nothing."""
        counted, expected = self._within_strata()
        rest = reduce(np.add, map(self._without_largest, self.v))
        # Strata and margins use up degrees of freedom, in proportion.
        of_rest = self.total(rest)
        steady = self._perplexity(rest, of_rest) * np.minimum(counted / self.total(rest > 0), 1)
        kept = np.ones(self.layout.width)
        if self.design.clusters is not None and self.design.indicators:
            left = self.layout.left_by_calibration
            kept = self.total(self.both * left) / self.variance
            steady *= self.total(rest * left) / of_rest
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
        columns, expected = self.of_strata, self.variance
        n = self.design.units_in_stratum[self.stratum]
        for (of_h, of_v, of_hh, of_hv), total in zip(self.in_strata, self.totals, strict=True):
            gain = columns.each(total) * (of_hh - of_h**2 / n) - 2 * (of_hv - of_h * of_v / n)
            expected = expected + columns.total(gain * n / (n - 1))
        return self.count - np.maximum(columns.total(self.strata.sizes > 1), 1), expected

    def _without_largest(self, v: np.ndarray) -> np.ndarray:
        """Set each statistic's largest v to zero: that cluster mostly fixes the mean itself.

        Among equals, it is that of the earliest respondent.
        """
        largest = run_totals(v, self.count, np.maximum)
        tied = np.flatnonzero(v >= self.columns.each(largest * (1 - _TIED)))
        earliest = self.layout.respondent[self.layout.in_units.first[tied]]
        tied, rest = tied[np.lexsort((earliest, self.columns.index[tied]))], v.copy()
        rest[tied[np.diff(self.columns.index[tied], prepend=-1) > 0]] = 0
        return rest

    def _perplexity(self, v: np.ndarray, total: np.ndarray) -> np.ndarray:
        """Return exp(−Σq·ln q), where q is v over its sum: k for k equal parts, or else fewer."""
        return total * np.exp(-self.total(v * np.log(np.maximum(v, 1e-300))) / total)
