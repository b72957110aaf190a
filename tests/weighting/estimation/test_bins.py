import numpy as np
import pytest
from numpy.testing import assert_allclose

from weighting.estimation.bins import Bins, Cells, stable_order


@pytest.mark.parametrize("arranged", [np.array, np.sort])
@pytest.mark.parametrize("entries", [0, 5, 300])
def test_bins_and_cells_sum_alike_in_any_order_and_with_empty_bins(arranged, entries):
    rng = np.random.default_rng(entries)
    index, values = arranged(rng.choice([1, 2, 4], entries)), rng.normal(size=entries)
    groups, bins = rng.integers(3, size=entries), Bins(index, 6)
    assert bins.sizes.tolist() == [(index == each).sum() for each in range(6)]
    assert_allclose(bins.total(values), [values[index == each].sum() for each in range(6)])
    assert bins.each(np.arange(6)).tolist() == index.tolist()

    cells, pairs = Cells(groups, index, 6), sorted(set(zip(index, groups, strict=True)))
    assert list(zip(cells.columns.index, cells.group, strict=True)) == pairs
    expected = [values[(index == column) & (groups == group)].sum() for column, group in pairs]
    assert_allclose(cells.entries.total(values), expected)


@pytest.mark.parametrize("largest", [0, 5, 2**53, 2**62])
def test_the_stable_order_is_that_of_numpy(largest):
    keys = np.random.default_rng(0).choice([0, largest // 2, largest], 1000)
    assert stable_order(keys).tolist() == keys.argsort(kind="stable").tolist()
