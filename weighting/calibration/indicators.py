"""Compute with the matrix X of level indicators, held as one level code per row and margin."""

from dataclasses import dataclass
from itertools import accumulate, combinations
from math import prod

import numpy as np

# Margins are summed jointly so long as their table has this many rows for each of its cells.
ROWS_A_CELL = 3


@dataclass(frozen=True)
class Indicators:
    """Stand for the matrix X, which has a column for each level.

    Each row of X has a single 1 per margin, so every product with X is a weighted count.
    """

    codes: tuple[np.ndarray, ...]
    sizes: tuple[int, ...]

    @property
    def blocks(self) -> list[slice]:
        """Return the columns of each margin."""
        ends = accumulate(self.sizes)
        return [slice(end - size, end) for end, size in zip(ends, self.sizes, strict=True)]

    def times(self, coefficients: np.ndarray) -> np.ndarray:
        """Return Xλ, for a vector or a matrix λ."""
        product = np.zeros((len(self.codes[0]), *coefficients.shape[1:]))
        for codes, block in zip(self.codes, self.blocks, strict=True):
            product += coefficients[block][codes]
        return product

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Return Xᵀv."""
        pairs = zip(self.codes, self.sizes, strict=True)
        return np.concatenate([np.bincount(codes, values, size) for codes, size in pairs])

    def totals_by(
        self, groups: np.ndarray, count: int, values: np.ndarray, rows: np.ndarray
    ) -> np.ndarray:
        """Return Xᵀv within each of `count` groups, as groups × levels. A row may recur."""
        totals, blocks = np.empty((sum(self.sizes), count)), self.blocks
        cell = np.empty(len(rows), np.intp)
        for margins in self._joined(len(groups) // (ROWS_A_CELL * count)):
            sizes = [self.sizes[margin] for margin in margins]
            level = np.ravel_multi_index([self.codes[m] for m in margins], sizes)
            (level * count).take(rows, out=cell, mode="clip")  # The usual mode copies.
            cell += groups
            joint = np.bincount(cell, values, prod(sizes) * count).reshape(*sizes, count)
            for axis, margin in enumerate(margins):
                others = tuple(each for each in range(len(margins)) if each != axis)
                joint.sum(others, out=totals[blocks[margin]])
        return totals.T

    def _joined(self, most: int) -> list[list[int]]:
        """Put the margins in sets of at most so many joint levels. Each set takes one pass."""
        sets: list[list[int]] = []
        for margin in np.argsort(self.sizes).tolist():
            if sets and prod(self.sizes[each] for each in (*sets[-1], margin)) <= most:
                sets[-1].append(margin)
            else:
                sets.append([margin])
        return sets

    def gram(self, values: np.ndarray) -> np.ndarray:
        """Return Xᵀ diag(v) X."""
        gram, blocks = np.diag(self.totals(values)), self.blocks
        for a, b in combinations(range(len(blocks)), 2):
            cells = _crosstab(self.codes[a], self.codes[b], (self.sizes[a], self.sizes[b]), values)
            gram[blocks[a], blocks[b]] = cells
            gram[blocks[b], blocks[a]] = cells.T
        return gram

    def basis(self) -> np.ndarray:
        """Return an orthonormal basis of the totals that any weights can give.

        Margins overlap, so it is smaller than the number of levels.
        """
        sizes, vectors = np.linalg.eigh(self.gram(np.ones(len(self.codes[0]))))
        return vectors[:, sizes > sizes[-1] * 1e-11]

    def take(self, rows: np.ndarray) -> "Indicators":
        return Indicators(tuple(codes[rows] for codes in self.codes), self.sizes)

    def distinct(self) -> tuple["Indicators", np.ndarray]:
        """Return the distinct rows, and which of them each row is."""
        key, span = np.zeros(len(self.codes[0]), dtype=np.int64), 1
        for codes, size in zip(self.codes, self.sizes, strict=True):
            if span * size > 2**62:
                key, span = np.unique(key, return_inverse=True)[1], len(key)
            key, span = key * size + codes, span * size
        pattern = numbered(key, span)[1]
        example = np.empty(pattern.max() + 1, dtype=np.intp)
        example[pattern] = np.arange(len(key))
        return self.take(example), pattern


def numbered(keys: np.ndarray, span: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct keys in order, and each key's place among them. All are under `span`."""
    if span > len(keys):
        return np.unique(keys, return_inverse=True)
    is_used, keys = np.zeros(span, bool), keys.astype(np.intp, copy=False)
    is_used[keys] = True
    return np.flatnonzero(is_used), (is_used.cumsum() - 1).take(keys)


def _crosstab(
    rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int], values: np.ndarray
) -> np.ndarray:
    return np.bincount(rows * shape[1] + columns, values, shape[0] * shape[1]).reshape(shape)
