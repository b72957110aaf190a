"""Find the nearest earlier rows of a matrix, a block at a time so that memory stays bounded."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

# A row is paired with at most this many earlier rows, and at most as many later ones.
MOST = 3
BLOCK = 256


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
    the rows with which a row is never paired.
    """
    for start in range(0, len(rows), BLOCK):
        block = list(rows[start : start + BLOCK])
        found = []
        for row, cosines in zip(block, matrix[block] @ matrix[: block[-1] + 1].T, strict=True):
            cosines[[other for other in apart.get(row, ()) if other < row]] = -1
            near = np.flatnonzero(cosines[:row] >= threshold)
            free = near[taken[near] < MOST]
            best = free[np.argsort(-cosines[free], kind="stable")[:MOST]]
            taken[best] += 1
            chosen = dict(zip(best.tolist(), cosines[best].clip(max=1).tolist(), strict=True))
            found.append(Neighbours(row, chosen, len(best) == len(near)))
        yield found
