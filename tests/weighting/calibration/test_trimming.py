"""A cap on the weights holds together with the margins, or is refused with one that would."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

from tabular.errors import InputError
from tests.weighting.files import RESPONDENTS, weights_only, with_column
from weighting import weigh
from weighting.report.page import render_report
from weighting.run_options import Options


def sample(seed, size=120):
    """Return people with uneven base weights, and targets that some uneven weights meet."""
    rng = np.random.default_rng(seed)
    people = pd.DataFrame({name: rng.integers(rng.integers(2, 5), size=size) for name in "abc"})
    hidden = pd.Series(rng.lognormal(0, 0.5, size) * np.exp(people["a"] * 0.5 - people["b"] * 0.4))
    targets = {
        name: (hidden.groupby(people[name]).sum() / hidden.sum()).to_dict() for name in "abc"
    }
    base = rng.lognormal(0, rng.choice([0, 0.3, 1.2]), size)
    return people.assign(respondent_id=range(size), base_weight=base), targets


def indicators(people):
    return pd.get_dummies(people[["a", "b", "c"]].astype(str)).to_numpy(float)


def least_possible_cap(people, weights):
    x, n = indicators(people), len(people)
    totals = np.column_stack([x.T, np.zeros(x.shape[1])])
    caps = np.column_stack([np.eye(n), -np.ones(n)])
    return linprog(np.r_[np.zeros(n), 1], caps, np.zeros(n), totals, x.T @ weights).fun


@pytest.mark.parametrize("seed", range(10))
def test_the_cap_and_the_margins_hold_and_the_rest_are_raked(seed):
    people, targets = sample(seed)
    untrimmed = weigh(people, targets).weights["weight"].to_numpy()
    cap = 0.7 * least_possible_cap(people, untrimmed) + 0.3 * untrimmed.max()
    run = weigh(people, targets, trim=cap)
    weights, x = run.weights["weight"].to_numpy(), indicators(people)
    assert weights.max() <= cap
    assert x.T @ weights == pytest.approx(x.T @ untrimmed, abs=1e-9)
    free = weights < cap - 1e-9
    factors = np.log(weights / people["base_weight"].to_numpy())
    assert x[free] @ np.linalg.lstsq(x[free], factors[free])[0] == pytest.approx(factors[free])
    assert run.summary["trimming"]["capped"] == (~free).sum() > 0
    before = run.summary["trimming"]["design_effect_before"]
    assert before == pytest.approx(len(people) * (untrimmed**2).sum() / untrimmed.sum() ** 2)


@pytest.mark.parametrize("seed", range(6))
def test_a_refusal_names_the_least_cap_that_works(seed):
    people, targets = sample(seed)
    least = least_possible_cap(people, weigh(people, targets).weights["weight"].to_numpy())
    with pytest.raises(InputError, match=r"The cap of 1\.01 is too low") as refusal:
        weigh(people, targets, trim=1.01)
    named = float(re.search(r"trim at ([\d.]+) or more", str(refusal.value))[1])
    assert least <= named <= least + 0.01
    assert weigh(people, targets, trim=named).summary["max_weight"] <= named


@pytest.mark.parametrize("method", ["rake", "logit"])
def test_bounds_hold_for_everyone_under_the_cap(method):
    people, targets = sample(3)
    people["base_weight"] = np.r_[60, np.ones(len(people) - 1)]
    run = weigh(people, targets, method=method, bounds=(0.1, 9), trim=3.5)
    weights = run.weights["weight"]
    factors = (weights / people["base_weight"] * people["base_weight"].mean())[weights < 3.5 - 1e-9]
    assert weights.max() == pytest.approx(3.5)
    assert factors.between(0.1 - 1e-9, 9 + 1e-9).all()
    assert run.margins["weighted"].tolist() == pytest.approx(run.margins["target"].tolist())


def test_the_cap_is_on_the_weight_and_the_report_says_what_it_did(tmp_path):
    people = with_column(RESPONDENTS, "base_weight", [9, 1, 1, 1, 1, 1, 1, 1])
    run = weights_only(tmp_path, Options(trim=2.5), respondents=people)
    assert run.weights == pytest.approx([2.5, 1.5] + [2 / 3] * 6)
    report = render_report(run)
    assert "holds 1 respondent at the cap of 2.5, where weights had run up to 3.60" in report
    assert "design effect from 1.97 to 1.40" in report


def test_a_level_that_needs_more_than_the_cap_is_named(tmp_path):
    with pytest.raises(
        InputError, match=r"sex 'Male' need an average weight of 2\.00.*trim at 2 or"
    ):
        weights_only(tmp_path, Options(trim=1.5))
    assert weights_only(tmp_path, Options(trim=2)).weights.max() <= 2


def test_replicates_are_trimmed_copy_by_copy():
    """Their spread is that of trimmed weights, and not narrowed by a cap on the resampling."""
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"respondent_id": range(400), "base_weight": rng.lognormal(0, 1.3, 400)})
    answers = people[["respondent_id"]].assign(q=rng.integers(1, 3, 400))
    run = weigh(people, None, answers, trim=2, replicates=200)
    shares = (answers["q"] == 1) @ run.replicates.filter(like="replicate_") / 400
    assert shares.std() == pytest.approx(run.distributions["se"][0], rel=0.15)
    assert shares.std() < 0.8 * weigh(people, None, answers).distributions["se"][0]


@pytest.mark.parametrize(
    "choices", [{"trim": 1}, {"trim": np.nan}, {"trim": 3, "method": "kornat"}]
)
def test_a_cap_that_means_nothing_is_refused(choices):
    with pytest.raises(InputError, match="cap"):
        Options(**choices)
