import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.stats import binomtest

from weighting.calibration import indicators
from weighting.calibration.bounded import Clipped, Logit, calibrate_within
from weighting.calibration.indicators import Indicators
from weighting.calibration.raking import Unreachable, rake
from weighting.estimation.answers import Answers
from weighting.estimation.basis import Basis
from weighting.estimation.shares import estimate, wilson
from weighting.estimation.variance import Design

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)
generators = st.integers(0, 2**32).map(np.random.default_rng)


def sample(rng, most=120):
    """Random people with no empty level, their base weights, and X written out."""
    n = rng.integers(2, most)
    drawn = [rng.integers(0, rng.integers(1, 6), n) for _ in range(rng.integers(1, 5))]
    codes = tuple(np.unique(column, return_inverse=True)[1] for column in drawn)
    sizes = tuple(int(column.max()) + 1 for column in codes)
    dense = np.hstack([np.eye(size)[column] for column, size in zip(codes, sizes, strict=True)])
    base = rng.lognormal(0, 1, n)
    return Indicators(codes, sizes), base / base.mean(), dense


@seeded
@given(generators, st.floats(0, 2))
def test_raking_recovers_any_weights_of_the_raking_form(rng, skew):
    indicators, base, dense = sample(rng)
    truth = base * np.exp(dense @ rng.normal(0, skew, dense.shape[1]))
    weights = rake(indicators, base, truth @ dense / truth.sum())
    np.testing.assert_allclose(weights, truth / truth.mean(), rtol=1e-7)


@seeded
@given(generators)
def test_raking_refuses_exactly_where_a_linear_program_finds_no_positive_weights(rng):
    indicators, base, dense = sample(rng, most=25)
    # Coarse targets often sit right on the edge of what can be met.
    parts = [rng.integers(1, 4, size) for size in indicators.sizes]
    shares = np.concatenate([part / part.sum() for part in parts])
    # Maximise the floor m of the weights m + s, with s ≥ 0.
    floor = linprog([-1] + [0] * len(base), A_eq=np.c_[dense.sum(0), dense.T], b_eq=shares)
    if floor.success and floor.x[0] > 1e-9:
        weights = rake(indicators, base, shares)
        np.testing.assert_allclose(weights @ dense / len(base), shares, atol=1e-12)
    else:
        with pytest.raises(Unreachable):
            rake(indicators, base, shares)


@seeded
@given(generators, st.sampled_from([Clipped, Logit]))
def test_bounds_are_met_exactly_where_a_linear_program_finds_room(rng, shape):
    indicators, base, dense = sample(rng)
    low, high = rng.uniform(0.05, 0.9), rng.uniform(1.1, 4)
    free = base * np.exp(dense @ rng.normal(0, 0.3, dense.shape[1]))
    shares = free @ dense / free.sum()

    def has_room(slack):
        totals, bounds = dense.T * base / len(base), (low + slack, high - slack)
        return linprog(np.zeros(len(base)), A_eq=totals, b_eq=shares, bounds=bounds).success

    if has_room(1e-4):
        weights = calibrate_within(indicators, base, shares, shape(low, high))
        np.testing.assert_allclose(weights @ dense / len(base), shares, atol=1e-12)
        assert low - 1e-12 <= (weights / base).min() <= (weights / base).max() <= high + 1e-12
    elif not has_room(-1e-4):
        with pytest.raises(Unreachable):
            calibrate_within(indicators, base, shares, shape(low, high))


def test_one_person_can_carry_half_of_a_large_sample():
    codes = np.r_[0, np.ones(99_999, dtype=int)]
    weights = rake(Indicators((codes,), (2,)), np.ones(len(codes)), np.array([0.5, 0.5]))
    assert weights[0] == pytest.approx(50_000, rel=1e-10)


def test_patterns_stay_distinct_beyond_64_bits():
    codes = (np.array([0, 1, 1]), *[np.zeros(3, dtype=int)] * 70)
    assert Indicators(codes, (2,) * 71).distinct()[1].tolist() == [0, 1, 1]


@seeded
@given(generators, st.booleans(), st.booleans(), st.booleans())
def test_sparse_standard_errors_equal_the_formula_written_out(rng, clustered, stratified, fixed):
    indicators, base, dense = sample(rng)
    n, counts = len(base), rng.integers(2, 6, 3)
    weights = base * np.exp(dense @ rng.normal(0, 0.5, dense.shape[1]))
    asked = rng.random((n, 3)) < 0.6
    asked[:2] = True
    column = rng.integers(0, counts, (n, 3)) + np.cumsum(counts) - counts
    answers = Answers(np.nonzero(asked)[0], column[asked], counts)
    units = np.arange(n) % rng.integers(2, n + 1) if clustered else np.arange(n)
    strata = units % rng.integers(1, (units.max() + 1) // 2 + 1) if stratified else 0 * units
    design = Design(
        weights,
        base,
        None if fixed else indicators,
        units if clustered else None,
        strata if stratified else None,
    )
    found = estimate(answers, design)
    for k, item in enumerate(np.repeat(range(3), counts)):
        a, y = asked[:, item], column[:, item] == k
        share = (weights * a * y).sum() / (weights * a).sum()
        z = a * (y - share) / (weights * a).sum()
        beta = np.linalg.lstsq(dense * base[:, None] ** 0.5, z * base**0.5, rcond=1e-10)[0]
        own = np.arange(n) if found.is_lone[k] else units
        u = np.bincount(own, weights * (z if fixed else z - dense @ beta))
        within = [u[np.unique(own[strata == h])] for h in np.unique(strata)]
        variance = sum(len(each) * each.var(ddof=1) for each in within)
        assert found.share[k] == pytest.approx(share, abs=1e-12)
        assert found.se[k] ** 2 == pytest.approx(variance, rel=1e-8, abs=1e-13)
        assert 0 <= found.low[k] <= found.share[k] <= found.high[k] <= 1


@pytest.mark.parametrize(("chosen", "size"), [(0, 10), (3, 10), (219, 219), (44, 219)])
def test_wilson_intervals_equal_scipys(chosen, size):
    expected = binomtest(chosen, size).proportion_ci(method="wilson")
    assert wilson(np.array(chosen / size), np.array(size)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("rows_a_cell", [1, 3, 1000])
@pytest.mark.parametrize("needs_scipy", [False, True])
def test_totals_by_group_are_those_of_the_full_matrix(monkeypatch, rows_a_cell, needs_scipy):
    monkeypatch.setattr(indicators, "ROWS_A_CELL", rows_a_cell)
    rng, sizes = np.random.default_rng(0), (4, 2, 3)
    x = indicators.Indicators(tuple(rng.integers(size, size=50) for size in sizes), sizes)
    full = np.hstack([np.eye(size)[codes] for size, codes in zip(sizes, x.codes, strict=True)])
    groups, values, rows = rng.integers(9, size=400), rng.random(400), rng.integers(50, size=400)
    base, weights = rng.uniform(0.5, 2, (2, 50))
    basis = Basis.of(x, base, weights)
    u = full @ basis.axes
    assert u.T * base @ u == pytest.approx(np.eye(7), abs=1e-12)
    assert u.T * weights**2 @ u == pytest.approx(np.diag(basis.spread), abs=1e-12)
    for count, own in ((400, rows), (50, None)):
        found = basis.totals_by(groups[:count], 10, values[:count], own, needs_scipy)
        expected = np.eye(10)[groups[:count]].T * values[:count] @ (u if own is None else u[own])
        assert found == pytest.approx(expected)
