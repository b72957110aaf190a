"""Sum values by the bin that each is in, such as answers by item."""

from functools import cached_property

import numpy as np

# From this many entries a bin, summing runs is quicker than adding entries one by one.
_LONG_RUN = 8


class Bins:
    """Hold which of `count` bins each entry is in. Entries in order of bin are the quickest."""

    def __init__(self, index: np.ndarray, count: int) -> None:
        self.index, self.count = index, count

    @cached_property
    def sizes(self) -> np.ndarray:
        """Return the number of entries in each bin."""
        if self._is_in_runs:
            return np.diff(self.index.searchsorted(np.arange(self.count + 1)))
        return np.bincount(self.index, minlength=self.count)

    def total(self, values: np.ndarray) -> np.ndarray:
        """Sum a value per entry over each bin."""
        if self._is_in_runs:
            return run_totals(values, self.sizes)
        return np.bincount(self.index, values, self.count).astype(float, copy=False)

    def each(self, values: np.ndarray) -> np.ndarray:
        """Give each entry the value of its bin."""
        return values.repeat(self.sizes) if self._is_in_runs else values.take(self.index)

    @cached_property
    def _is_in_runs(self) -> bool:
        index = self.index
        return len(index) > _LONG_RUN * self.count and bool((index[1:] >= index[:-1]).all())


class Cells:
    """Number the pairs of a column and a group that have an entry, in order of column.

    `entries` puts each entry in its cell, `columns` each cell in its column. `group` and `first`
    have each cell's group and first entry. Entries in order of both cost no sorting.
    """

    def __init__(self, groups: np.ndarray, column: np.ndarray, width: int) -> None:
        key = column.astype(np.int64, copy=False) * (groups.max(initial=0) + 1) + groups
        is_sorted = (key[1:] >= key[:-1]).all()
        order = slice(None) if is_sorted else stable_order(key)
        is_first = np.diff(key[order], prepend=-1) > 0
        cell, first = np.empty_like(key), np.arange(len(key))[order][is_first]
        cell[order] = is_first.cumsum() - 1
        self.entries, self.columns = Bins(cell, len(first)), Bins(column.take(first), width)
        self.group, self.first = groups.take(first), first


def stable_order(keys: np.ndarray) -> np.ndarray:
    """Return the stable `argsort` of whole numbers from 0.

    Sorting numbers that carry their place in the low bits is several times quicker.
    """
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        return keys.argsort(kind="stable")
    return np.sort(keys.astype(np.int64) << bits | np.arange(len(keys))) & (1 << bits) - 1


def run_totals(values: np.ndarray, sizes: np.ndarray, how: np.ufunc = np.add) -> np.ndarray:
    """Reduce each run of `values`, whose lengths are `sizes`. An empty run gives 0."""
    totals, is_used = np.zeros(len(sizes)), sizes > 0
    totals[is_used] = how.reduceat(values, (sizes.cumsum() - sizes)[is_used], dtype=float)
    return totals
