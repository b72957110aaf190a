"""Find the nearest earlier rows of a matrix, a block at a time so that memory stays bounded."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

# A row is paired with at most this many earlier rows, and at most as many later ones.
MOST = 3
BLOCK = 256
# The share of a row's length that its sketch takes. With less, too few pairs are ruled out.
SKETCHED = 3 / 8
# Sketching costs about as much as comparing this many blocks in full.
BLOCKS_UNSKETCHED = 4
# The axes are found from about this many rows. Any axes give a true bound, and good ones a low one.
ROWS_FOR_AXES = 2_000
# What a bound allows for rounding, which is far more than float32 loses.
SLACK = 1e-3


@dataclass(frozen=True)
class Neighbours:
    row: int
    cosines: dict[int, float]  # by earlier row
    is_all: bool  # no earlier row that is as near as the threshold was left out


def nearest_earlier(
    matrix: np.ndarray,
    rows: Sequence[int],
    *,
    threshold: float,
    taken: np.ndarray,
    apart: Mapping[int, Sequence[int]],
) -> Iterator[list[Neighbours]]:
    """Yield the neighbours of each block of `rows`, which ascend.

    Every row of `matrix` has length 1.

    `taken` counts each row's pairs with later rows so far, and is kept up to date. `apart` gives
    the rows with which a row is never paired. Only the rows that their sketches do not rule out
    are compared in full, which loses no pair.
    """
    sketches = _sketches(matrix) if len(rows) > BLOCKS_UNSKETCHED * BLOCK else matrix
    for start in range(0, len(rows), BLOCK):
        block = list(rows[start : start + BLOCK])
        bounds = sketches[block] @ sketches[: block[-1] + 1].T
        possible = np.flatnonzero(bounds.max(axis=0) >= threshold - SLACK)
        found = []
        for row, cosines in zip(block, matrix[block] @ matrix[possible].T, strict=True):
            is_near = (cosines >= threshold) & (possible < row)
            if row in apart:
                is_near &= ~np.isin(possible, apart[row])
            near, cosines = possible[is_near], cosines[is_near]
            free = np.flatnonzero(taken[near] < MOST)
            best = free[np.argsort(-cosines[free], kind="stable")[:MOST]]
            taken[near[best]] += 1
            chosen = dict(zip(near[best].tolist(), cosines[best].clip(max=1).tolist(), strict=True))
            found.append(Neighbours(row, chosen, len(best) == len(near)))
        yield found


def _sketches(matrix: np.ndarray) -> np.ndarray:
    """Return shorter rows, whose products are never less than those of the rows themselves.

    A sketch holds the row's coordinates on the leading principal axes, and then the length of the
    rest of the row. By the Cauchy–Schwarz inequality, two rests add at most their lengths' product.
    """
    some = matrix[:: len(matrix) // ROWS_FOR_AXES + 1].astype(float)
    axes = np.linalg.eigh(some.T @ some).eigenvectors[:, -ceil(SKETCHED * matrix.shape[1]) :]
    leading = matrix @ axes.astype(matrix.dtype)
    rest = np.sqrt(np.vecdot(matrix, matrix) - np.vecdot(leading, leading) + SLACK)
    return np.column_stack([leading, rest])
