import numpy as np
import pytest
from numpy.testing import assert_allclose

from weighting.estimation.modelled import triangles


def stack_of(squares):
    return np.transpose([triangles.packed(square) for square in squares])


@pytest.mark.parametrize(("size", "count"), [(1, 3), (2, 1001), (20, 7)])
def test_a_stack_computes_as_its_matrices_do(size, count):
    rng = np.random.default_rng(size)
    roots, vectors = rng.normal(size=(count, size, size + 3)), rng.normal(size=(count, size))
    squares = roots @ roots.mT
    stack, outer = stack_of(squares), triangles.outer(vectors)
    assert_allclose(triangles.unpacked(stack).T, squares)
    assert_allclose(triangles.inverse(stack), stack_of(np.linalg.inv(squares)), atol=1e-10)
    assert_allclose(triangles.times(stack, vectors), np.matvec(squares, vectors))
    assert_allclose(triangles.inner(stack, outer), np.vecdot(np.matvec(squares, vectors), vectors))
    assert_allclose(triangles.form(stack, vectors[0]), squares @ vectors[0] @ vectors[0])


@pytest.mark.parametrize("corner", [1.0, 0.5, np.nan])
def test_a_matrix_that_is_not_positive_definite_is_refused(corner):
    with pytest.raises(np.linalg.LinAlgError):
        triangles.inverse(stack_of([np.eye(2), np.array([[1, 1], [1, corner]])]))
