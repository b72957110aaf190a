from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surveys.sampling.forecast import Design, forecast
from surveys.sampling.sample_size import Group, effective_size, error_bound, round_up

PLAIN = Design(people=None, minutes=1, bound=0.05, items=1, audit_answers=600)


@pytest.mark.parametrize(
    ("bound", "confidence", "size"),
    [(0.05, 0.95, 385), (0.03, 0.95, 1068), (0.05, 0.99, 664), (0.055, 0.95, 318)],
)
def test_sizes_are_those_of_the_textbook(bound, confidence, size):
    assert effective_size(bound, confidence) == size
    assert error_bound(size, confidence) <= bound < error_bound(size - 1, confidence)


def test_219_answers_give_a_bound_of_6_6_percent():
    assert error_bound(219) == pytest.approx(0.06622, abs=1e-5)


def planned(strata):
    """The forecast for one item at ±5%, and each group's head count."""
    found = forecast(replace(PLAIN, strata=strata))
    shares = found.mix.shares.items()
    return found, {name: [round_up(found.people * each) for each in own] for name, own in shares}


def test_a_factor_costs_the_design_effect_of_kish():
    found, people = planned({"a": [Group(0.1, factor=3), Group(0.9)]})
    # Shares of 0.3 and 0.9 in 1.2; 0.01 / 0.25 + 0.81 / 0.75 = 1.12; 385 × 1.12 = 431.2.
    assert found.mix.effect == pytest.approx(1.12)
    assert (found.people, people["a"]) == (432, [108, 324])


def test_a_group_gets_its_own_bound_at_the_least_cost():
    found, _ = planned({"a": [Group(0.1, bound=0.1), Group(0.9)]})
    # The group needs 97. Then 0.01 / 97 + 0.81 / x = 1 / 385 gives x = 324.74.
    assert found.people == 422
    assert found.mix.shares["a"][0] == pytest.approx(97 / 421.74, rel=1e-4)


def test_a_bound_that_is_met_anyway_costs_nothing():
    found, _ = planned({"a": [Group(0.5, bound=0.2), Group(0.5)]})
    assert (found.people, found.mix.effect) == (385, pytest.approx(1))


def test_bounds_on_every_group_can_ask_for_more_than_the_whole():
    found, _ = planned({"a": [Group(0.5, bound=0.05), Group(0.5, bound=0.05)]})
    assert (found.value.effective, found.people) == (770, 770)


def test_one_stratums_oversampling_costs_the_groups_of_another():
    strata = {"a": [Group(0.1, factor=3), Group(0.9)], "b": [Group(0.1, bound=0.1), Group(0.9)]}
    found, people = planned(strata)
    assert found.people == 473  # 421.74 × 1.12
    assert people["b"][0] == 109  # 97 × 1.12


wishes = st.one_of(
    st.fixed_dictionaries({"factor": st.floats(1, 100)}),
    st.fixed_dictionaries({"bound": st.floats(0.01, 0.5)}),
)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(1, 1000), wishes), min_size=1, max_size=4))
def test_the_head_counts_meet_every_bound(parts):
    whole = sum(part for part, _ in parts)
    groups = [Group(part / whole, **wish) for part, wish in parts]
    counts = planned({"a": groups})[1]["a"]
    weights = [(g.share / count, count) for g, count in zip(groups, counts, strict=True)]
    effective = sum(w * n for w, n in weights) ** 2 / sum(w * w * n for w, n in weights)
    assert error_bound(effective) <= PLAIN.bound
    assert all(error_bound(n) <= (g.bound or 1) for g, n in zip(groups, counts, strict=True))
