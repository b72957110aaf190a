"""Hold a number for each answer, and take weighted means of them by item."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from weighting.estimation.answers import Answers
from weighting.estimation.variance import Design, Influence, Layout

# A variance under this is the rounding error of answers that are all the same.
_NO_SPREAD = 1e-12


@dataclass(frozen=True)
class Averages:
    """Hold each item's number of answers, their weight, their mean and Kish's effective size.

    All but `n` are NaN for an item without answers.
    """

    n: np.ndarray
    total: np.ndarray
    mean: np.ndarray
    effective_n: np.ndarray


@dataclass(frozen=True)
class Values:
    """Hold one entry for each answer that has a number. The layout's columns are the items."""

    layout: Layout
    value: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, answers: Answers, numbers: np.ndarray, design: Design) -> "Values":
        """Give each answer the number of its column, and leave out those for which that is NaN."""
        layout = Layout(design, answers.respondent, answers.item, len(answers.starts))
        value = numbers.take(answers.column)
        return cls(layout, value, answers.weighted(design.weights)).take(~np.isnan(value))

    @property
    def respondent(self) -> np.ndarray:
        return self.layout.respondent

    @property
    def item(self) -> np.ndarray:
        return self.layout.column

    def take(self, chosen: np.ndarray) -> "Values":
        """Return the entries that `chosen` marks."""
        return self if chosen.all() else self.at(np.flatnonzero(chosen))

    def at(self, rows: np.ndarray) -> "Values":
        layout = replace(self.layout, respondent=self.respondent[rows], column=self.item[rows])
        return Values(layout, self.value[rows], self.weight[rows])

    def averages(self) -> Averages:
        """Return Σw·y / Σw for each item."""
        items, weights = self.layout.columns, self.weight
        total = np.where(items.sizes > 0, items.total(weights), np.nan)
        mean = items.total(weights * self.value) / total
        return Averages(items.sizes, total, mean, total**2 / items.total(weights**2))

    def influence(self, mean: np.ndarray, total: np.ndarray) -> Influence:
        """Return each entry's z = (y − mean) / W, given the mean and the W that it counts in.

        Where a method adjusts the weight of an answer, z carries the adjustment.
        """
        z = self.value - mean
        z *= self.adjustment
        z /= total
        return Influence(self.layout, z)

    def influence_on(self, found: Averages) -> Influence:
        """Return the entries' influence on their items' means."""
        return self.influence(*map(self.layout.columns.each, (found.mean, found.total)))

    @cached_property
    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each item's weighted variance and skewness, or NaN where all answers agree."""
        items, found = self.layout.columns, self.averages()
        deviation = self.value - items.each(found.mean)
        squares = self.weight * deviation**2
        spread = items.total(squares) / found.total
        spread[spread < _NO_SPREAD] = np.nan
        return spread, items.total(squares * deviation) / found.total / spread**1.5

    @cached_property
    def adjustment(self) -> np.ndarray:
        return self.weight / self.layout.weights
