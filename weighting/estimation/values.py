"""Hold a number for each answer, and take weighted means of them by item."""

from dataclasses import dataclass

import numpy as np

from weighting.estimation.answers import Answers


@dataclass(frozen=True)
class Values:
    """Hold one entry for each answer that has a number, among the answers to `width` items."""

    respondent: np.ndarray
    item: np.ndarray
    value: np.ndarray
    weight: np.ndarray
    width: int

    @classmethod
    def of(cls, answers: Answers, numbers: np.ndarray, weights: np.ndarray) -> "Values":
        """Give each answer the number of its column, and leave out those for which that is NaN."""
        value, width = numbers[answers.column], len(answers.starts)
        every = cls(answers.respondent, answers.item, value, answers.weighted(weights), width)
        return every.take(~np.isnan(value))

    def take(self, chosen: np.ndarray) -> "Values":
        """Return the entries that `chosen` marks."""
        if chosen.all():
            return self
        rows = np.flatnonzero(chosen)
        return Values(
            self.respondent[rows], self.item[rows], self.value[rows], self.weight[rows], self.width
        )


@dataclass(frozen=True)
class Averages:
    """Hold each cell's number of answers, their weight, their mean and Kish's effective size.

    All but `n` are NaN for a cell without answers.
    """

    n: np.ndarray
    total: np.ndarray
    mean: np.ndarray
    effective_n: np.ndarray


def averages(values: Values, cell: np.ndarray, count: int) -> Averages:
    """Return Σw·y / Σw within each of `count` cells, given the cell of each entry."""
    n = np.bincount(cell, minlength=count)
    total = np.where(n > 0, np.bincount(cell, values.weight, count), np.nan)
    mean = np.bincount(cell, values.weight * values.value, count) / total
    return Averages(n, total, mean, total**2 / np.bincount(cell, values.weight**2, count))


def influence_on_mean(
    values: Values, cell: np.ndarray, found: Averages, weights: np.ndarray
) -> np.ndarray:
    """Return each entry's z = (y − mean) / W, given the respondents' `weights`.

    Where a method adjusts the weight of an answer, z carries the adjustment.
    """
    adjustment = values.weight / weights[values.respondent]
    return adjustment * (values.value - found.mean[cell]) / found.total[cell]
