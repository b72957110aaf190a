"""Divide the answers between two sides, at about the cost of the smaller side's answers.

A run sets dozens of groups against everyone else. Each sum over everyone else is the sum over all,
which is taken once, less that over the group.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from weighting.estimation.answers import Answers
from weighting.estimation.bins import Cells
from weighting.estimation.degrees_of_freedom import Side
from weighting.estimation.values import Averages, Values
from weighting.estimation.variance import Design, Influence, Term

T = TypeVar("T")


class Whole:
    """Hold the answers that have a number, and the sums that all divisions of them share."""

    def __init__(self, answers: Answers, numbers: np.ndarray, design: Design) -> None:
        self.answers = answers.among_options(~np.isnan(numbers))
        self.values, self.numbers = Values.of(self.answers, numbers, design), np.nan_to_num(numbers)
        self.layout, adjustment = self.values.layout, self.values.adjustment
        self.by_option = _by_option(self.answers.column, len(numbers), self.values.weight)
        self._parts = [Influence(self.layout, adjustment * each) for each in (self.values.value, 1)]
        self._known: dict[tuple[str, int], tuple[object, list[Any]]] = {}

    def sums(self, name: str, factor: object, of: Callable[[Influence], T]) -> list[T]:
        """Return a sum of z = y and the same of z = 1. Each is taken once for a `factor`."""
        if (key := (name, id(factor))) not in self._known:
            self._known[key] = factor, list(map(of, self._parts))
        return self._known[key][1]

    def averages(self, by_option: np.ndarray) -> Averages:
        """Return each item's mean, from its options' counts, Σw and Σw²."""
        n, total, squares = self.answers.per_item(by_option)
        total = np.where(n > 0, total, np.nan)
        mean = self.answers.per_item(by_option[1] * self.numbers) / total
        return Averages(n.astype(int), total, mean, total**2 / squares)

    @cached_property
    def in_units(self) -> tuple[np.ndarray, np.ndarray]:
        cells = self.layout.in_units.entries
        return _totals(cells.index, cells.count, self.values.weight)


class Division:
    """Give the sums of the influence on each item's mean among a group, less that among the rest.

    Every entry first gets the influence that it would have among the rest, (mean − y) / W. What a
    member's own differs from that is `extra`, which has entries only for the members.
    """

    def __init__(self, whole: Whole, members: np.ndarray) -> None:
        self.whole, self.layout, self.members = whole, whole.layout, members
        self.rows = np.flatnonzero(members.take(self.layout.respondent))
        self.own = own = whole.values.at(self.rows)
        by_option = _by_option(whole.answers.column[self.rows], len(whole.numbers), own.weight)
        self.group, self.rest = map(whole.averages, (by_option, whole.by_option - by_option))
        self.extra = Influence(
            own.layout, own.influence_on(self.group).z + own.influence_on(self.rest).z
        )

    def sides(self) -> tuple[Side, Side]:
        """Return the weights of the group and of the rest, by cluster."""
        cells = self.layout.in_units.entries
        weights, squares = _totals(cells.index[self.rows], cells.count, self.own.weight)
        every, (all_weights, all_squares) = self.whole.values, self.whole.in_units

        def among(members: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
            return lambda rows: every.weight[rows] * members[every.respondent[rows]]

        return (
            Side(weights, squares, among(self.members)),
            Side(all_weights - weights, all_squares - squares, among(~self.members)),
        )

    def at(self, rows: np.ndarray) -> np.ndarray:
        some = self.whole.values.at(rows)
        own, other = (some.influence_on(each).z for each in (self.group, self.rest))
        return np.where(self.members.take(some.respondent), own, -other)

    def total(self, values: np.ndarray) -> np.ndarray:
        y, one = self.whole.sums("total", values, lambda z: z.total(values))
        return self.extra.total(values) + self._as_rest(y, one)

    def squares(self, values: np.ndarray) -> np.ndarray:
        items = self.layout.columns
        y, one = self.whole.sums("times", values, lambda z: z.times(values))
        each = self._as_rest(y, one, items.each)
        each[self.rows] += self.extra.times(values)
        return items.total(np.square(each, out=each))

    def in_basis(self, values: np.ndarray) -> np.ndarray:
        y, one = self.whole.sums("in_basis", values, lambda z: z.in_basis(values))
        return self.extra.in_basis(values) + self._as_rest(y, one, _as_column)

    def by_cell(self, cells: Cells, term: Term) -> tuple[np.ndarray, np.ndarray]:
        def of_all(z: Influence) -> tuple[np.ndarray, np.ndarray]:
            sums = cells.entries.total(z.times(term.weights))
            return sums, term.cross(sums, cells.group, cells.columns.sizes)

        (y, y_cross), (one, one_cross) = self.whole.sums("by_cell", term, of_all)
        cell = cells.entries.index.take(self.rows)
        extra = np.bincount(cell, self.extra.times(term.weights), len(y))
        sums = self._as_rest(y, one, cells.columns.each)
        sums += extra
        # The product with the totals is the costly part, and needs only the members' cells.
        own = np.flatnonzero(extra != 0)
        sizes = np.diff(own.searchsorted(cells.columns.sizes.cumsum()), prepend=0)
        cross = term.cross(extra[own], cells.group[own], sizes)
        cross += self._as_rest(y_cross, one_cross, _as_column)
        return cells.columns.total(np.square(sums, out=sums)), cross

    def _as_rest(
        self, y: np.ndarray, one: np.ndarray, spread: Callable[..., np.ndarray] = np.asarray
    ) -> np.ndarray:
        """Return a sum of (mean − y) / W from the same sums of y and of 1.

        `spread` gives each of those sums the figure of its item.
        """
        sums = one * spread(self.rest.mean)
        sums -= y
        sums *= spread(1 / self.rest.total)
        return sums


def _totals(bins: np.ndarray, count: int, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each bin's Σw and Σw².

    Entries are added one by one, so a bin that has only members leaves exactly 0 for the rest.
    """
    return np.bincount(bins, weights, count), np.bincount(bins, weights**2, count)


def _by_option(column: np.ndarray, width: int, weights: np.ndarray) -> np.ndarray:
    return np.array([np.bincount(column, None, width), *_totals(column, width, weights)], float)


def _as_column(values: np.ndarray) -> np.ndarray:
    return values[:, None]
