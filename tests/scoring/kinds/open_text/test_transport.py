import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import kl_div

from scoring.kinds.open_text.descriptions import unit
from scoring.kinds.open_text.transport import score, unbalanced


def problem(seed, most=30):
    generator = np.random.default_rng(seed)
    count = generator.integers(2, most)
    points = unit(generator.standard_normal((count, generator.integers(2, 20))))
    a, b = generator.dirichlet(np.full(count, generator.choice([0.05, 1, 10])), 2)
    return a, b, np.clip(1 - points @ points.T, 0, 2)


def test_the_worked_example():
    a, b = np.array([0.5, 0.3, 0.2]), np.array([0.2, 0.3, 0.5])
    costs = np.array([[0, 0.3, 0.6], [0.3, 0, 0.4], [0.6, 0.4, 0]])
    assert unbalanced(a, b, costs) == pytest.approx(0.0574197, abs=5e-8)
    assert 0.1 - score(a, b, costs) / 1000 == pytest.approx(0.0675828, abs=5e-8)
    assert score(a, b, costs) == pytest.approx(32.417, abs=5e-4)


@pytest.mark.parametrize("seed", range(6))
def test_a_general_minimiser_of_the_definition_finds_the_same_value(seed):
    _, _, costs = problem(seed, most=6)
    a, b = np.random.default_rng(seed).dirichlet(np.full(len(costs), 3), 2)

    def objective(flat):
        plan = flat.reshape(costs.shape)
        rows, columns = plan.sum(axis=1), plan.sum(axis=0)
        value = (plan * (costs + 0.005 * (np.log(plan) - 1))).sum()
        value += 0.5 * (kl_div(rows, a).sum() + kl_div(columns, b).sum())
        slope = costs + 0.005 * np.log(plan) + 0.5 * np.log(np.outer(rows / a, columns / b))
        return value, slope.ravel()

    bounds, tight = [(1e-12, None)] * costs.size, {"ftol": 1e-15, "gtol": 1e-10}
    best = minimize(objective, np.outer(a, b).ravel(), jac=True, bounds=bounds, options=tight)
    assert unbalanced(a, b, costs) == pytest.approx(best.fun, abs=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_the_score_is_symmetric_ignores_the_order_of_codes_and_peaks_at_equality(seed):
    a, b, costs = problem(seed)
    between = np.array([a + share * (b - a) for share in (0, 0.25, 0.5, 1)])
    scores = score(np.tile(a, (4, 1)), between, costs)
    order = np.random.default_rng(seed).permutation(len(a))
    assert scores[0] == pytest.approx(100, abs=1e-4)
    assert (np.diff(scores) < 1e-4).all()
    assert score(b[order], a[order], costs[order][:, order]) == pytest.approx(scores[-1], abs=1e-4)


@pytest.mark.parametrize("cost", [0.01, 1, 2])
def test_empty_codes_and_the_largest_costs_match_the_closed_form(cost):
    found = unbalanced(np.array([1.0, 0]), np.array([0, 1.0]), cost * (1 - np.eye(2)))
    assert found == pytest.approx(1 - 1.005 * np.exp(-cost / 1.005), abs=1e-8)
