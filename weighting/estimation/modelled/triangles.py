"""Compute with thousands of small symmetric matrices at once.

A stack of them is an array of cells × matrices, whose cells are the lower triangle, row by row.
That halves the work, and makes each step one long pass over all the matrices.
"""

from functools import cache
from math import isqrt
from typing import NamedTuple

import numpy as np

# So many matrices still fit in the processor's cache.
_AT_ONCE = 1000


class _Shape(NamedTuple):
    rows: np.ndarray
    columns: np.ndarray
    place: np.ndarray  # of each cell of the square among those of the triangle
    copies: np.ndarray  # of each cell of the triangle in the square


def batches(count: int) -> list[slice]:
    """Divide a stack of `count` matrices, so that several steps on one part find it in cache."""
    return [slice(start, start + _AT_ONCE) for start in range(0, count, _AT_ONCE)]


def packed(square: np.ndarray) -> np.ndarray:
    """Return the cells of one symmetric matrix."""
    shape = _shape(len(square))
    return square[shape.rows, shape.columns]


def unpacked(cells: np.ndarray) -> np.ndarray:
    """Return the square of one matrix, or of a stack as rows × columns × matrices."""
    return cells.take(_shape(_size(cells)).place, axis=0)


def outer(vectors: np.ndarray) -> np.ndarray:
    """Return the stack of vvᵀ, for each row v of `vectors`."""
    shape, across = _shape(vectors.shape[1]), np.ascontiguousarray(vectors.T)
    stack = across.take(shape.rows, axis=0)
    stack *= across.take(shape.columns, axis=0)
    return stack


def times(stack: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Return Mv as a row, for each matrix M and its own row v of `vectors`."""
    product = np.empty(vectors.shape)
    for some in batches(len(vectors)):
        across = np.ascontiguousarray(vectors[some].T)
        product[some] = np.einsum("ijn,jn->in", unpacked(stack[:, some]), across).T
    return product


def inner(stack: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return the trace of MN, for each matrix M and its own N."""
    return _shape(_size(stack)).copies @ (stack * others)


def form(stack: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """Return vᵀMv for each matrix M, with one v for them all."""
    return packed(np.outer(vector, vector)) * _shape(len(vector)).copies @ stack


def inverse(stack: np.ndarray) -> np.ndarray:
    """Invert positive definite matrices, in under half the time of `numpy.linalg.inv`.

    With M = LLᵀ, each row of L⁻¹ follows from those above it, and M⁻¹ is L⁻ᵀL⁻¹.
    """
    size, found = _size(stack), np.empty(stack.shape)
    rows = [slice(row * (row + 1) // 2, (row + 1) * (row + 2) // 2) for row in range(size)]
    for some in batches(stack.shape[1]):
        given, own = stack[:, some], found[:, some]
        root = np.zeros((size, size, given.shape[1]))
        for row, cells in enumerate(rows):
            above = root[:row, :row]
            left = np.einsum("ijn,jn->in", above, given[cells][:-1])
            pivot = given[cells][-1] - np.einsum("in,in->n", left, left)
            if not pivot.min() > 0:
                raise np.linalg.LinAlgError("A matrix is not positive definite.")
            root[row, row] = pivot**-0.5
            np.einsum("ijn,in->jn", above, left * -root[row, row], out=root[row, :row])
        for row, cells in enumerate(rows):
            np.einsum("in,ijn->jn", root[row:, row], root[row:, : row + 1], out=own[cells])
    return found


def _size(cells: np.ndarray) -> int:
    return isqrt(2 * len(cells))


@cache
def _shape(size: int) -> _Shape:
    rows, columns = np.tril_indices(size)
    place = np.zeros((size, size), int)
    place[rows, columns] = place[columns, rows] = np.arange(len(rows))
    return _Shape(rows, columns, place, np.where(rows == columns, 1.0, 2.0))
