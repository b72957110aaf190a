"""Hold who chose which option as arrays, and sum over options and items."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from weighting.estimation.bins import stable_order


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

    @cached_property
    def item(self) -> np.ndarray:
        return self.item_of_column.take(self.column)

    def weighted(self, weights: np.ndarray) -> np.ndarray:
        """Return each answer's weight, from its respondent's."""
        own = weights.take(self.respondent)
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

    def by_unit(self, units: np.ndarray) -> "Answers":
        """Return the answers in order of item, and then of their respondents' `units`."""
        key = self.item * (units.max() + 1) + units.take(self.respondent)
        return self.take(stable_order(key))

    def answered(self) -> tuple["Answers", np.ndarray]:
        """Return these answers among fewer columns, with the new place of each old column.

        All items that have no answer become one, which comes last and has one option.
        """
        is_kept = self.per_item(self.by_option()) > 0
        has_place = is_kept[self.item_of_column]
        place = np.where(has_place, has_place.cumsum() - 1, has_place.sum())
        counts = np.append(self.option_counts[is_kept], 1)
        return Answers(self.respondent, place.take(self.column), counts, self.adjustment), place

    def among_options(self, is_kept: np.ndarray) -> "Answers":
        """Return the answers in the columns that `is_kept` marks."""
        return self if is_kept.all() else self.take(np.flatnonzero(is_kept.take(self.column)))

    def among(self, members: np.ndarray) -> "Answers":
        """Return the answers of the respondents whom `members` marks."""
        return self.take(np.flatnonzero(members.take(self.respondent)))

    def take(self, chosen: np.ndarray) -> "Answers":
        adjustment = None if self.adjustment is None else self.adjustment[chosen]
        return Answers(self.respondent[chosen], self.column[chosen], self.option_counts, adjustment)
