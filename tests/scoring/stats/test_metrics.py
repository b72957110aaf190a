import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon
from scipy.stats import wasserstein_distance

from items.scales import option_scale
from items.wording import Wording
from scoring.stats import metrics
from scoring.stats.intervals import Estimate, resampled_means
from scoring.stats.similarity import jensen_shannon, total_variation, wasserstein

SEEDED = settings(derandomize=True, deadline=None)
SHARES = (
    st.lists(st.integers(0, 50), min_size=2, max_size=9)
    .filter(any)
    .map(lambda counts: np.array(counts) / sum(counts))
)


def on_a_plain_scale(metric):
    def scored(shares):
        options = tuple(map(str, range(len(shares))))
        return metric(shares, option_scale(Wording("", options, details={"ordered": "yes"})))

    return scored


sva, a_sva, n_sva = map(on_a_plain_scale, metrics.OF_VALUES.values())


def bootstrap_mean(values, clusters, seed):
    return Estimate.of(values.mean(), resampled_means(values, clusters, seed))


@SEEDED
@given(SHARES, st.integers(0, 2**32))
def test_similarities_equal_scipys(p, seed):
    q, places = np.random.default_rng(seed).dirichlet(np.full(len(p), 0.5)), range(len(p))
    assert wasserstein(p, q) == pytest.approx(
        1 - wasserstein_distance(places, places, p, q) / (len(p) - 1)
    )
    assert jensen_shannon(p, q) == pytest.approx(1 - jensenshannon(p, q, base=2), abs=1e-7)
    assert total_variation(p, q) == pytest.approx(np.minimum(p, q).sum())


def test_a_sva_gives_each_option_the_share_of_its_side():
    assert a_sva(np.array([0.1, 0.2, 0.1, 0.4, 0.2])) == pytest.approx([0.3, 0.3, 0.1, 0.6, 0.6])
    assert a_sva(np.array([0.1, 0.2, 0.3, 0.4])) == pytest.approx([0.3, 0.3, 0.7, 0.7])


@pytest.mark.parametrize(
    ("shares", "earned"),
    [
        ([0.1, 0.2, 0.1, 0.4, 0.2], [0.1, 0.2, 0.1, 0.4, 0.2]),
        ([0.1, 0.2, 0.2, 0.25, 0.25 + 1e-15], [0, 0, 1, 0, 0]),
        ([0.1, 0.1, 0.6, 0.1, 0.1], [0, 0, 1, 0, 0]),
    ],
)
def test_n_sva_rewards_neutral_unless_a_side_holds_more_than_half(shares, earned):
    assert n_sva(np.array(shares)) == pytest.approx(earned)


@SEEDED
@given(SHARES)
def test_a_side_holds_at_least_its_option_and_the_sides_hold_everyone(shares):
    sides = a_sva(shares)
    middle = sides[len(sides) // 2] if len(sides) % 2 else 0
    assert (sides >= sva(shares) - 1e-15).all()
    assert sides[0] + middle + sides[-1] == pytest.approx(1)


@SEEDED
@given(SHARES)
def test_reversing_the_scale_reverses_the_scores(shares):
    assert a_sva(shares[::-1]) == pytest.approx(a_sva(shares)[::-1])
    if len(shares) % 2:
        assert n_sva(shares[::-1]) == pytest.approx(n_sva(shares)[::-1])
    else:
        assert n_sva(shares) is None


@settings(SEEDED, max_examples=10)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_an_interval_holds_its_mean_whatever_the_order_of_items(values):
    ids = [str(n) for n in range(len(values))]
    one = bootstrap_mean(np.array(values), ids, 1)
    other = bootstrap_mean(np.array(values[::-1]), ids[::-1], 1)
    assert 0 <= one.low <= one.value <= one.high <= 1
    assert (one.low, one.high) == pytest.approx((other.low, other.high))


def test_the_interval_matches_normal_theory_for_many_items():
    values = np.random.default_rng(0).random(400)
    estimate = bootstrap_mean(values, [str(n) for n in range(400)], 0)
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.05)
