from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surveys.sampling.sample_size import Assumptions, Group, effective_size, error_bound, plan

PLAIN = Assumptions(bound=0.05, confidence=0.95, design_effect=1, items=1, answers_each=1, lost=0)


@pytest.mark.parametrize(
    ("bound", "confidence", "size"),
    [(0.05, 0.95, 385), (0.03, 0.95, 1068), (0.05, 0.99, 664), (0.055, 0.95, 318)],
)
def test_sizes_are_those_of_the_textbook(bound, confidence, size):
    assert effective_size(bound, confidence) == size
    assert error_bound(size, confidence) <= bound < error_bound(size - 1, confidence)


def test_219_answers_give_a_bound_of_6_6_percent():
    assert error_bound(219) == pytest.approx(0.06622, abs=1e-5)


def test_design_effect_losses_and_items_lead_to_respondents():
    sizes = plan(replace(PLAIN, design_effect=1.5, lost=0.2, items=400, answers_each=50), {})
    # 385 × 1.5 = 577.5; 578 / 0.8 = 722.5; 723 × 400 / 50 = 5,784.
    assert (sizes.effective, sizes.usable, sizes.asked, sizes.respondents) == (385, 578, 723, 5784)


def test_nobody_is_counted_on_to_answer_an_item_twice():
    assert plan(replace(PLAIN, items=10, answers_each=600), {}).respondents == 385


def test_a_factor_costs_the_design_effect_of_kish():
    sizes = plan(PLAIN, {"a": [Group(0.1, factor=3), Group(0.9)]})
    # Shares of 0.3 and 0.9 in 1.2; 0.01 / 0.25 + 0.81 / 0.75 = 1.12; 385 × 1.12 = 431.2.
    assert sizes.oversampling_effect == pytest.approx(1.12)
    assert sizes.respondents == 432
    assert [group.people for group in sizes.groups["a"]] == [108, 324]
    assert sizes.groups["a"][0].bound == pytest.approx(0.98 / 107.8**0.5, rel=1e-4)


def test_a_group_gets_its_own_bound_at_the_least_cost():
    sizes = plan(PLAIN, {"a": [Group(0.1, bound=0.1), Group(0.9)]})
    # The group needs 97. Then 0.01 / 97 + 0.81 / x = 1 / 385 gives x = 324.74.
    assert sizes.respondents == 422
    assert sizes.groups["a"][0].share == pytest.approx(97 / 421.74, rel=1e-4)


def test_a_bound_that_is_met_anyway_costs_nothing():
    sizes = plan(PLAIN, {"a": [Group(0.5, bound=0.2), Group(0.5)]})
    assert (sizes.respondents, sizes.oversampling_effect) == (385, pytest.approx(1))


def test_bounds_on_every_group_can_ask_for_more_than_the_whole():
    sizes = plan(PLAIN, {"a": [Group(0.5, bound=0.05), Group(0.5, bound=0.05)]})
    assert (sizes.effective, sizes.respondents) == (770, 770)


def test_one_stratums_oversampling_costs_the_groups_of_another():
    strata = {"a": [Group(0.1, factor=3), Group(0.9)], "b": [Group(0.1, bound=0.1), Group(0.9)]}
    sizes = plan(PLAIN, strata)
    assert sizes.respondents == 473  # 421.74 × 1.12
    assert sizes.groups["b"][0].people == 109  # 97 × 1.12


wishes = st.one_of(
    st.fixed_dictionaries({"factor": st.floats(1, 100)}),
    st.fixed_dictionaries({"bound": st.floats(0.01, 0.5)}),
)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(1, 1000), wishes), min_size=1, max_size=4))
def test_the_head_counts_meet_every_bound(parts):
    whole = sum(part for part, _ in parts)
    groups = [Group(part / whole, **wish) for part, wish in parts]
    counts = [size.people for size in plan(PLAIN, {"a": groups}).groups["a"]]
    weights = [(g.share / count, count) for g, count in zip(groups, counts, strict=True)]
    effective = sum(w * n for w, n in weights) ** 2 / sum(w * w * n for w, n in weights)
    assert error_bound(effective) <= PLAIN.bound
    assert all(error_bound(n) <= (g.bound or 1) for g, n in zip(groups, counts, strict=True))
