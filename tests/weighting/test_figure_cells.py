import numpy as np
import pytest

from weighting.report.figure_cells import change, written


@pytest.mark.parametrize("write", ["{:.1%}".format, change])
def test_shares_that_round_alike_are_written_as_each_would_be(write):
    halfway = np.arange(2001) / 2000
    near = [np.nextafter(halfway, end) for end in (0, 1)]
    shares = np.concatenate([halfway, *near, np.random.default_rng(0).random(2000), [np.nan]])
    shares = np.append(shares, -shares) if write is change else shares
    assert written(shares, write) == list(map(write, shares.tolist()))
