"""Work out the linearised variance of weighted shares, as R's `survey` does after calibration.

A cluster holds people who may resemble each other because they were reached together.

For one option, z = a·(y − p), β = (XᵀDX)⁺XᵀDz and u = w·(z − Xβ). With the square in
n/(n−1)·Σ(u − ū)² expanded, z enters only through sums over answers, so no respondents × items
matrix is needed.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from tabular.errors import InputError
from tabular.label_match import fold
from tabular.table import Table
from weighting.calibration.indicators import Indicators
from weighting.estimation.answers import Answers

FEW_CLUSTERS = 20


class OneCluster(InputError):
    """Everyone is in the same cluster, so nothing tells how much clusters differ."""


def cluster_codes(table: Table, column: str) -> tuple[np.ndarray, list[str]]:
    """Return each respondent's cluster, and warnings. Someone with a blank is a cluster alone."""
    cells = table.column(column)
    codes, spellings = pd.factorize(cells)
    keys = np.array([fold(text) or None for text in spellings], dtype=object)
    merged, names = pd.factorize(keys)
    codes = merged[codes]
    alone = codes < 0
    codes[alone] = len(names) + np.arange(alone.sum())
    if codes.max() == 0:
        raise OneCluster(
            f"Everyone in {table.name} has the same {cells.name}, and standard errors need at "
            "least two clusters."
        )
    if not len(names):
        return codes, [f"{cells.name} is blank for everyone, so there are no clusters."]
    if len(names) >= FEW_CLUSTERS:
        return codes, []
    others = f", and {alone.sum():,} people who are in none" if alone.any() else ""
    return codes, [
        f"By {cells.name} there are only {len(names)} clusters{others}. With fewer than "
        f"{FEW_CLUSTERS}, standard errors are unsteady and tend to be too small."
    ]


@dataclass(frozen=True)
class Design:
    """Describe the sample's design, on which standard errors depend.

    `weights` were calibrated from `base` on `indicators`, or are fixed if that is None.
    """

    weights: np.ndarray
    base: np.ndarray
    indicators: Indicators | None
    clusters: np.ndarray | None = None

    @cached_property
    def inverse(self) -> np.ndarray:
        """Return (XᵀDX)⁺."""
        assert self.indicators
        basis = self.indicators.basis()
        return basis @ np.linalg.solve(basis.T @ self.indicators.gram(self.base) @ basis, basis.T)


class Residuals:
    """Work out W²·SE² for each column of `answers`, where W is the weight of its item's answers."""

    def __init__(self, answers: Answers, design: Design, share: np.ndarray) -> None:
        self.answers, self.design, self.share = answers, design, share
        self.weights = answers.weighted(design.weights)
        if design.indicators:
            self.beta = design.inverse @ self._level_totals_of_z(design.base)

    def by_person(self) -> np.ndarray:
        """Return n/(n−1)·Σ(u − ū)² over respondents."""
        answers, design, share = self.answers, self.design, self.share
        chosen = answers.by_option(self.weights**2)
        squares = chosen * (1 - share) ** 2 + (answers.by_item(chosen) - chosen) * share**2
        if design.indicators:
            squared = design.weights**2
            squares += self._fitted(
                design.indicators.gram(squared), self._level_totals_of_z(squared)
            )
        return self._centred(squares, len(design.weights))

    def by_cluster(self, clusters: np.ndarray) -> np.ndarray:
        """Return n/(n−1)·Σ(u − ū)² over clusters, with u summed within each first."""
        from scipy import sparse  # It takes longer to import than most runs take.

        answers, design, share = self.answers, self.design, self.share
        count, rows = int(clusters.max()) + 1, clusters[answers.respondent]
        chosen = sparse.csc_array((self.weights, (rows, answers.column)), (count, answers.width))
        asked = sparse.csc_array((self.weights, (rows, answers.item)), (count, len(answers.starts)))
        z = chosen - asked[:, answers.item_of_column] * np.nan_to_num(share)
        squares = z.power(2).sum(axis=0)
        if design.indicators:
            totals = design.indicators.totals_by(clusters, count, design.weights)
            squares = squares + self._fitted(totals @ totals.T, totals @ z)
        return self._centred(squares, count)

    def _level_totals_of_z(self, values: np.ndarray) -> np.ndarray:
        """Xᵀ diag(v) z, levels × columns."""
        answers, indicators = self.answers, self.design.indicators
        assert indicators
        chosen = indicators.totals_by(
            answers.column, answers.width, values[answers.respondent], answers.respondent
        )
        return chosen - self.share * answers.by_item(chosen)

    def _fitted(self, gram: np.ndarray, cross: np.ndarray) -> np.ndarray:
        """What the terms in Xβ add to Σu²."""
        return (self.beta * (gram @ self.beta - 2 * cross)).sum(axis=0)

    def _centred(self, squares: np.ndarray, n: int) -> np.ndarray:
        if indicators := self.design.indicators:
            # Σw·z is zero by the definition of p, which leaves Σu = −βᵀXᵀw.
            squares = squares - (indicators.totals(self.design.weights) @ self.beta) ** 2 / n
        return np.maximum(squares, 0) * n / max(n - 1, 1)
