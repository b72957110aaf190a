"""The best fixed distributions, against a search of the whole simplex."""

import numpy as np
import pytest

from scoring.stats.constant_distributions import BY_MEASURE
from scoring.stats.similarity import MEASURES

STEPS = 120
GRID = np.array([(a, b, STEPS - a - b) for a in range(STEPS + 1) for b in range(STEPS + 1 - a)])


@pytest.mark.parametrize("name", MEASURES)
@pytest.mark.parametrize("seed", range(9))
def test_no_distribution_on_a_fine_grid_earns_more(name, seed):
    """The items lie on the grid, so for the two linear measures the best does too."""
    rng = np.random.default_rng(seed)
    count, spread = (2, 7, 25)[seed % 3], (0.15, 1, 6)[seed // 3]
    truths = rng.multinomial(STEPS, rng.dirichlet(np.full(3, spread), count)) / STEPS
    resamples = rng.multinomial(count, np.full(count, 1 / count), 10).T
    counts = np.hstack([np.ones((count, 1)), resamples, np.zeros((count, 1))])
    found = BY_MEASURE[name](truths, counts[:, 1:])(counts) / count
    searched = (MEASURES[name](GRID[:, None] / STEPS, truths) @ counts).max(axis=0) / count
    if name == "jensen_shannon":
        assert found[0] >= searched[0] - 1e-7
        assert found == pytest.approx(searched, abs=2e-3)
    else:
        assert found == pytest.approx(searched)
