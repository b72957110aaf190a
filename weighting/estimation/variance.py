"""Work out the linearised variance of any statistics, as R's `survey` does after calibration.

A cluster holds people who may resemble each other because they were reached together. A stratum
holds clusters, or people, that were drawn apart from the rest.

With z for each respondent's influence on a statistic, β = (XᵀDX)⁺XᵀDz and u = w·(z − Xβ). The
variance is Σ_h n_h/(n_h−1)·Σ(u − ū_h)² over the n_h clusters of each stratum h, with u summed
within each cluster first. With the square expanded, z enters only through sums over its non-zero
entries, so no respondents × items matrix is needed. X is taken in the `Basis` U, where β is UᵀDz.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from weighting.calibration.indicators import Indicators
from weighting.estimation.basis import Basis
from weighting.estimation.bins import Bins, Cells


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
    def basis(self) -> Basis | None:
        """Return the basis of the indicators. It is the same with clusters and without."""
        if self.clusters is not None:
            return self.unclustered.basis
        return Basis.of(self.indicators, self.base, self._scaled) if self.indicators else None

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
        if self.clusters is None:
            return self
        return Design(self.weights, self.base, self.indicators, None, self.strata)

    @cached_property
    def left_by_calibration(self) -> np.ndarray:
        """Return the part of each cluster's own effect that stays in the calibration's residuals.

        A margin such as region, which everyone at an event shares, takes up much of that effect.
        The part is one less the cluster's leverage, over what its stratum's mean alone would leave.
        """
        assert self.basis
        count, strata = len(self.stratum_of_unit), self.stratum_of_unit
        totals = self.basis.totals_by(self.units, count, self.base)
        sizes = np.bincount(self.units, self.base)
        leverage = np.vecdot(totals, totals) / sizes
        return np.clip((1 - leverage) / (1 - sizes / np.bincount(strata, sizes)[strata]), 0, 1)

    @cached_property
    def terms(self) -> tuple["Term", "Term"]:
        """Return the variance's two sums of squares: over units, and the one over strata."""
        stratum = self.stratum_of_unit[self.units]
        spare = np.maximum(self.units_in_stratum - 1, 1)
        return (
            Term(self.clusters, self._scaled, self.basis),
            Term(stratum, self.weights / np.sqrt(spare)[stratum], self.basis),
        )

    @cached_property
    def _scaled(self) -> np.ndarray:
        """Return w·√(n_h/(n_h−1)) for each respondent."""
        sizes, stratum = self.units_in_stratum, self.stratum_of_unit[self.units]
        return self.weights * np.sqrt(sizes / np.maximum(sizes - 1, 1))[stratum]


class Term:
    """Hold what every statistic shares of Σ(Σu)² over `groups`, or over people if that is None.

    `weights` stand for w. `totals` are each group's Σw·U, and `gram` is their sum of squares.
    """

    def __init__(self, groups: np.ndarray | None, weights: np.ndarray, basis: Basis | None) -> None:
        self.groups, self.weights, self.squares = groups, weights, weights**2
        self.count = len(weights) if groups is None else int(groups.max()) + 1
        self.totals = np.empty((self.count, 0))
        if basis and groups is not None:
            self.totals = basis.totals_by(groups, self.count, weights)
        self.gram = self.totals.T @ self.totals

    def cross(self, values: np.ndarray, groups: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Sum each value times the totals of its group, over runs that have these `sizes`."""
        if not self.totals.size:
            return np.empty((len(sizes), 0))
        from scipy import sparse  # It takes longer to import than most runs take.

        rows = values, groups, np.append(0, sizes.cumsum())
        return sparse.csr_array(rows, (len(sizes), self.count)) @ self.totals


@dataclass(frozen=True)
class Layout:
    """Hold the respondent of each entry, and which of `width` statistics it counts in.

    No pair of a respondent and a column may come twice. Statistics of the same entries share a
    layout, so that the entries are sorted into clusters and strata only once.
    """

    design: Design
    respondent: np.ndarray
    column: np.ndarray
    width: int

    @cached_property
    def columns(self) -> Bins:
        return Bins(self.column, self.width)

    @cached_property
    def weights(self) -> np.ndarray:
        """Return the weight of each entry's respondent."""
        return self.design.weights.take(self.respondent)

    @cached_property
    def in_units(self) -> Cells:
        return Cells(self.design.units.take(self.respondent), self.column, self.width)

    @cached_property
    def in_strata(self) -> Cells:
        strata = self.design.stratum_of_unit[self.design.units]
        return Cells(strata.take(self.respondent), self.column, self.width)

    @cached_property
    def units_in_strata(self) -> Cells:
        """Return the strata's cells, with those of `in_units` for their entries."""
        units = self.in_units
        return Cells(self.design.stratum_of_unit[units.group], units.columns.index, self.width)

    @cached_property
    def left_by_calibration(self) -> np.ndarray:
        """Return the design's figure of that name for each cell of `in_units`."""
        return self.design.left_by_calibration.take(self.in_units.group)

    def unclustered(self, is_kept: np.ndarray) -> tuple["Layout", np.ndarray]:
        """Return the marked columns' layout with each person a unit, and its entries' places."""
        rows = np.flatnonzero(self.columns.each(is_kept))
        kept = self.respondent[rows], self.column[rows]
        return Layout(self.design.unclustered, *kept, self.width), rows


class InfluenceSums(Protocol):
    """Give the sums of z that a variance needs. Each takes a factor v for every respondent."""

    @property
    def layout(self) -> Layout: ...

    def total(self, values: np.ndarray) -> np.ndarray:
        """Return Σv·z for each column."""

    def squares(self, values: np.ndarray) -> np.ndarray:
        """Return Σ(v·z)² for each column."""

    def in_basis(self, values: np.ndarray) -> np.ndarray:
        """Return zᵀ diag(v) U, as columns × axes. The design must have a basis."""

    def by_cell(self, cells: Cells, term: Term) -> tuple[np.ndarray, np.ndarray]:
        """Return Σs² over each column's cells, and the term's `cross` of s, where s is Σw·z."""


@dataclass(frozen=True)
class Influence:
    """Hold the influence z of each entry of a layout on its statistic. All others have none.

    A statistic's error is about Σw·z, so z leaves the respondent's weight out: for a mean it is
    (y − mean) / W.
    """

    layout: Layout
    z: np.ndarray

    def total(self, values: np.ndarray) -> np.ndarray:
        return self.layout.columns.total(self.times(values))

    def squares(self, values: np.ndarray) -> np.ndarray:
        return self.layout.columns.total(self.times(values) ** 2)

    def in_basis(self, values: np.ndarray) -> np.ndarray:
        own, design = self.layout, self.layout.design
        assert design.basis
        return design.basis.totals_by(
            own.column, own.width, self.times(values), own.respondent, design.clusters is not None
        )

    def by_cell(self, cells: Cells, term: Term) -> tuple[np.ndarray, np.ndarray]:
        sums = cells.entries.total(self.times(term.weights))
        return cells.columns.total(sums**2), term.cross(sums, cells.group, cells.columns.sizes)

    def at(self, rows: np.ndarray) -> np.ndarray:
        """Return the z of some entries."""
        return self.z[rows]

    def times(self, values: np.ndarray) -> np.ndarray:
        """Return v·z for each entry."""
        product = values.take(self.layout.respondent)
        product *= self.z
        return product


def variance(influence: InfluenceSums) -> np.ndarray:
    """Return the linearised variance of each statistic, under calibration, clusters and strata."""
    return Residuals(influence).variance()


class Residuals:
    """Stand for u = w·(z − Uβ) of each statistic, which has a row of `beta`."""

    def __init__(self, influence: InfluenceSums) -> None:
        self.layout, self.influence = influence.layout, influence
        self.design = design = self.layout.design
        if design.basis:
            self.beta = influence.in_basis(design.base)

    def variance(self, clustered: bool = True) -> np.ndarray:
        """Return Σ_h n_h/(n_h−1)·Σ(u − ū_h)², over clusters if there are any and `clustered`."""
        units, strata = (self.design if clustered else self.design.unclustered).terms
        if units.groups is None:
            squares = self._squares(units)
        else:
            squares = self._squared_sums(units, self.layout.in_units)
        if strata.count == 1:
            fitted = self.beta @ strata.totals[0] if self.design.basis else 0
            centres = (self.influence.total(strata.weights) - fitted) ** 2
        else:
            centres = self._squared_sums(strata, self.layout.in_strata)
        return np.maximum(squares - centres, 0)

    def _squares(self, term: Term) -> np.ndarray:
        """Return Σu²."""
        squares = self.influence.squares(term.weights)
        if basis := self.design.basis:
            squares += np.einsum("ij,ij,j->i", self.beta, self.beta, basis.spread)
            squares -= 2 * np.vecdot(self.beta, self.influence.in_basis(term.squares))
        return squares

    def _squared_sums(self, term: Term, cells: Cells) -> np.ndarray:
        """Return the sum over groups of (Σu)²."""
        squares, cross = self.influence.by_cell(cells, term)
        if self.design.basis:
            squares += np.vecdot(self.beta, self.beta @ term.gram) - 2 * np.vecdot(self.beta, cross)
        return squares
