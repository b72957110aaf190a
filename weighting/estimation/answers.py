"""Hold who chose which option as arrays, and sum over options and items."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Answers:
    """Hold one entry per answer.

    The options of all items, item after item, are numbered as columns.

    `adjustment` multiplies the respondent's weight, for a method whose weights differ by item.
    """

    respondent: np.ndarray
    column: np.ndarray
    option_counts: np.ndarray
    adjustment: np.ndarray | None = None

    @cached_property
    def starts(self) -> np.ndarray:
        """Return the first column of each item."""
        return np.cumsum(self.option_counts) - self.option_counts

    @property
    def width(self) -> int:
        return int(self.option_counts.sum())

    @cached_property
    def item_of_column(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.option_counts)), self.option_counts)

    @property
    def item(self) -> np.ndarray:
        return self.item_of_column[self.column]

    def weighted(self, weights: np.ndarray) -> np.ndarray:
        """Return each answer's weight, from its respondent's."""
        own = weights[self.respondent]
        return own if self.adjustment is None else own * self.adjustment

    def by_option(self, values: np.ndarray | None = None) -> np.ndarray:
        """Sum a value per answer over each column, or count the answers."""
        return np.bincount(self.column, values, self.width)

    def per_item(self, sums: np.ndarray) -> np.ndarray:
        """Return the total over each item's columns."""
        return np.add.reduceat(sums, self.starts, axis=-1)

    def by_item(self, sums: np.ndarray) -> np.ndarray:
        """Give each column the total over its item's columns."""
        return np.repeat(self.per_item(sums), self.option_counts, axis=-1)

    def shares(self, weights: np.ndarray) -> np.ndarray:
        """Return each option's weighted share, or NaN for an item without answers."""
        chosen = self.by_option(self.weighted(weights))
        total = self.by_item(chosen)
        return chosen / np.where(total > 0, total, np.nan)

    def moved(self, shares: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Return, for each item, how much of the total went from some options to others.

        This is the total variation distance, Σ|p − q| / 2.
        """
        return self.per_item(np.abs(shares - others)) / 2

    def take(self, chosen: np.ndarray) -> "Answers":
        adjustment = None if self.adjustment is None else self.adjustment[chosen]
        return Answers(self.respondent[chosen], self.column[chosen], self.option_counts, adjustment)
