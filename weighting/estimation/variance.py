"""Work out the linearised variance of any statistics, as R's `survey` does after calibration.

A cluster holds people who may resemble each other because they were reached together. A stratum
holds clusters, or people, that were drawn apart from the rest.

With z for each respondent's influence on a statistic, β = (XᵀDX)⁺XᵀDz and u = w·(z − Xβ). The
variance is Σ_h n_h/(n_h−1)·Σ(u − ū_h)² over the n_h clusters of each stratum h, with u summed
within each cluster first. With the square expanded, z enters only through sums over its non-zero
entries, so no respondents × items matrix is needed.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import numpy as np

from weighting.calibration.indicators import Indicators

if TYPE_CHECKING:
    from scipy import sparse


@dataclass(frozen=True)
class Design:
    """Describe the sample's design, on which standard errors depend.

    `weights` were calibrated from `base` on `indicators`, or are fixed if that is None.

    `clusters` and `strata` number each respondent's from 0, without gaps. A cluster lies within
    one stratum, and a stratum has at least two clusters.
    """

    weights: np.ndarray
    base: np.ndarray
    indicators: Indicators | None
    clusters: np.ndarray | None = None
    strata: np.ndarray | None = None

    @cached_property
    def inverse(self) -> np.ndarray:
        """Return (XᵀDX)⁺."""
        assert self.indicators
        basis = self.indicators.basis()
        return basis @ np.linalg.solve(basis.T @ self.indicators.gram(self.base) @ basis, basis.T)

    @cached_property
    def units(self) -> np.ndarray:
        """Return each respondent's sampling unit: their cluster, or else themselves."""
        return np.arange(len(self.weights)) if self.clusters is None else self.clusters

    @cached_property
    def stratum_of_unit(self) -> np.ndarray:
        strata = np.zeros(self.units.max() + 1, dtype=np.intp)
        if self.strata is not None:
            strata[self.units] = self.strata
        return strata

    @cached_property
    def units_in_stratum(self) -> np.ndarray:
        return np.bincount(self.stratum_of_unit)

    @property
    def degrees_of_freedom(self) -> int:
        """Return the number of sampling units less that of strata, as R's `degf` does."""
        return len(self.stratum_of_unit) - len(self.units_in_stratum)

    @cached_property
    def unclustered(self) -> "Design":
        return Design(self.weights, self.base, self.indicators, None, self.strata)


class InfluenceSums(Protocol):
    """Give the sums of z that a variance needs. Each takes a factor v for every respondent."""

    def total(self, values: np.ndarray) -> np.ndarray:
        """Return Σv·z for each column."""

    def squares(self, values: np.ndarray) -> np.ndarray:
        """Return Σ(v·z)² for each column."""

    def by_level(self, indicators: Indicators, values: np.ndarray) -> np.ndarray:
        """Return Xᵀ diag(v) z, as levels × columns."""

    def by_group(self, groups: np.ndarray, count: int, values: np.ndarray) -> "sparse.csc_array":
        """Return Σv·z within each of `count` groups of respondents, as groups × columns."""


@dataclass(frozen=True)
class Influence:
    """Hold the influence z of respondents on each of `width` statistics, where it is not zero.

    A statistic's error is about Σw·z, so z leaves the respondent's weight out: for a mean it is
    (y − mean) / W. No pair of a respondent and a column may come twice.
    """

    respondent: np.ndarray
    column: np.ndarray
    z: np.ndarray
    width: int

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.column, self._times(values), self.width)

    def squares(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.column, self._times(values) ** 2, self.width)

    def by_level(self, indicators: Indicators, values: np.ndarray) -> np.ndarray:
        return indicators.totals_by(self.column, self.width, self._times(values), self.respondent)

    def by_group(self, groups: np.ndarray, count: int, values: np.ndarray) -> "sparse.csc_array":
        from scipy import sparse  # It takes longer to import than most runs take.

        where = groups[self.respondent], self.column
        return sparse.csc_array((self._times(values), where), (count, self.width))

    def _times(self, values: np.ndarray) -> np.ndarray:
        return values[self.respondent] * self.z


def variance(design: Design, influence: InfluenceSums) -> np.ndarray:
    """Return the linearised variance of each statistic, under calibration, clusters and strata."""
    return Residuals(design, influence).variance()


class Residuals:
    """Stand for u = w·(z − Xβ), which has a column for each statistic."""

    def __init__(self, design: Design, influence: InfluenceSums) -> None:
        self.design, self.influence = design, influence
        if design.indicators:
            self.beta = design.inverse @ influence.by_level(design.indicators, design.base)

    def variance(self, clustered: bool = True) -> np.ndarray:
        """Return Σ_h n_h/(n_h−1)·Σ(u − ū_h)², over clusters if there are any and `clustered`."""
        design = self.design if clustered else self.design.unclustered
        sizes = design.units_in_stratum
        spare = np.maximum(sizes - 1, 1)
        stratum = design.stratum_of_unit[design.units]
        scaled = design.weights * np.sqrt(sizes / spare)[stratum]
        if design.clusters is None:
            squares = self._squares(scaled)
        else:
            squares = self._squared_sums(design.clusters, scaled)
        centres = self._squared_sums(stratum, design.weights / np.sqrt(spare)[stratum])
        return np.maximum(squares - centres, 0)

    def _squares(self, weights: np.ndarray) -> np.ndarray:
        """Return Σu², with `weights` for w."""
        squares = self.influence.squares(weights)
        if indicators := self.design.indicators:
            cross = self.influence.by_level(indicators, weights**2)
            squares = squares + self._fitted(indicators.gram(weights**2), cross)
        return squares

    def _squared_sums(self, groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return the sum over groups of (Σu)², with `weights` for w."""
        count, indicators = int(groups.max()) + 1, self.design.indicators
        if count == 1:
            fitted = indicators.totals(weights) @ self.beta if indicators else 0
            return (self.influence.total(weights) - fitted) ** 2
        sums = self.influence.by_group(groups, count, weights)
        squares = sums.power(2).sum(axis=0)
        if indicators:
            totals = indicators.totals_by(groups, count, weights)
            squares = squares + self._fitted(totals @ totals.T, totals @ sums)
        return squares

    def _fitted(self, gram: np.ndarray, cross: np.ndarray) -> np.ndarray:
        """Return what the terms in Xβ add to a sum of squares."""
        return (self.beta * (gram @ self.beta - 2 * cross)).sum(axis=0)
