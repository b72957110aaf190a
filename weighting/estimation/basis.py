"""Give the calibration's levels a basis in which a regression on them needs no solving."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weighting.calibration.indicators import Indicators

# Rows times margins from which SciPy repays its import, unless X is too wide to spell out.
SPARSE_FROM, SPARSE_LEVELS = 5_000_000, 64


@dataclass(frozen=True)
class Basis:
    """Stand for U = X·`axes`, whose columns span those of X.

    UᵀDU is the identity, so the coefficients of z on U are UᵀDz. UᵀW²U is the diagonal `spread`.
    """

    indicators: Indicators
    axes: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, indicators: Indicators, base: np.ndarray, weights: np.ndarray) -> "Basis":
        """Find the basis for these diagonals of D and W."""
        axes = indicators.basis()
        root = np.linalg.cholesky(axes.T @ indicators.gram(base) @ axes)
        axes = np.linalg.solve(root, axes.T).T
        spread, turn = np.linalg.eigh(axes.T @ indicators.gram(weights**2) @ axes)
        return cls(indicators, axes @ turn, spread)

    def totals_by(
        self,
        groups: np.ndarray,
        count: int,
        values: np.ndarray,
        rows: np.ndarray | None = None,
        needs_scipy: bool = False,
    ) -> np.ndarray:
        """Return Uᵀv within each of `count` groups, as groups × axes.

        A row may recur in `rows`. A caller that `needs_scipy` anyway has paid for its import.
        """
        x, people = self.indicators, len(self.indicators.codes[0])
        rows = np.arange(people) if rows is None else rows
        is_long = len(groups) * len(x.codes) > SPARSE_FROM
        if not (is_long or needs_scipy) or len(self.axes) > SPARSE_LEVELS:
            return x.totals_by(groups, count, values, rows) @ self.axes
        from scipy import sparse

        return sparse.coo_array((values, (groups, rows)), (count, people)) @ self._dense

    @cached_property
    def _dense(self) -> np.ndarray:
        return self.indicators.times(self.axes)
