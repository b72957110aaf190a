from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surveys.sampling.forecast import (
    MOST_MINUTES,
    Change,
    Design,
    Kind,
    Obstacle,
    alternatives,
    forecast,
)
from surveys.sampling.sample_size import Group

PLAIN = Design(people=None, minutes=15, bound=0.05, items=400, audit_answers=600)
KNOWLEDGE = Kind("knowledge", 6000, 30, is_keyed=True)
PAPER = replace(
    PLAIN, people=6000, items=4000, others=[KNOWLEDGE], audited=200, lost=0.15, design_effect=1.5
)


def test_design_effect_losses_and_items_lead_to_respondents():
    found = forecast(replace(PLAIN, design_effect=1.5, lost=0.2))
    # 385 × 1.5 = 577.5; 578 / 0.8 = 722.5; 723 × 400 / 50 answers in 15 minutes = 5,784.
    assert (found.value.effective, found.value.usable, found.value.asked) == (385, 578, 723)
    assert (found.people, found.obstacle) == (5784, None)


def test_any_two_of_people_minutes_and_bound_give_the_third():
    design = replace(PLAIN, people=5784, design_effect=1.5, lost=0.2)
    assert forecast(replace(design, minutes=None)).minutes == pytest.approx(15)
    assert forecast(replace(design, bound=None)).value.effective == 385
    assert forecast(design).obstacle is None
    assert forecast(replace(design, people=5783)).obstacle is Obstacle.TIME


def test_the_opening_takes_time_from_the_questions():
    assert forecast(replace(PLAIN, opening=7.5)).people == 2 * forecast(PLAIN).people


def test_nobody_is_counted_on_to_answer_an_item_twice():
    few = replace(PLAIN, items=10)
    assert forecast(few).people == 385
    assert forecast(replace(few, people=100, bound=None)).value.asked == 100
    assert forecast(replace(few, people=384)).obstacle is Obstacle.FEW_PEOPLE


def test_each_kind_and_the_audit_ask_for_their_own_answers():
    story = Kind("story", 10, 100, seconds=120, parts=2)
    found = forecast(replace(PAPER, others=[KNOWLEDGE, story], lost=0, minutes=None))
    loads = [(each.items, each.asked) for each in found.loads]
    assert loads == [(4000, 578), (5800, 45), (10, 300), (200, 600)]
    assert found.minutes_on(found.others["story"]) == pytest.approx(1)  # 3,000 × 2 / 6,000


def test_one_size_for_ten_thousand_items_cannot_be_done():
    found = forecast(replace(PAPER, minutes=None, bound=0.0663, items=10_000, others=[], audited=0))
    assert (found.answers, round(found.minutes)) == (3_880_000, 194)
    assert found.obstacle is Obstacle.TIME
    assert {Change.BOUND, Change.ITEMS, Change.PEOPLE} <= alternatives(found).keys()


def test_too_little_time_for_a_release_is_not_passed_off_as_a_wide_bound():
    found = forecast(replace(PAPER, bound=None))
    assert (found.value.usable, found.obstacle) == (30, Obstacle.TIME)


def test_alternatives_to_an_open_bound_aim_for_a_useful_one():
    found = alternatives(forecast(replace(PAPER, minutes=20, bound=None)))
    assert all(found[change].bound <= 0.1 for change in (Change.ITEMS, Change.PEOPLE))


def test_the_model_saves_the_design_effect():
    design = replace(PLAIN, design_effect=2)
    direct, modelled = forecast(design), forecast(replace(design, by_model=True))
    assert modelled.bound <= 0.05 < modelled.bound_of(modelled.precision().direct)
    assert 0.42 < modelled.people / direct.people < 0.5


def test_a_groups_own_oversampling_costs_it_nothing():
    found = forecast(replace(PLAIN, strata={"a": [Group(0.1, factor=3), Group(0.9)]}))
    assert found.value.usable == 432  # 385 × 1.12
    assert found.precision(0.25, within=["a"]).direct == pytest.approx(108)
    assert found.precision(0.25).direct == pytest.approx(108 / 1.12)


@st.composite
def designs(draw):
    asked = {
        "people": draw(st.integers(5, 50_000)),
        "minutes": draw(st.integers(3, 200)),
        "bound": draw(st.integers(5, 250)) / 1000,
    }
    asked |= dict.fromkeys(draw(st.sets(st.sampled_from(list(asked)), max_size=1)))
    wish = draw(st.sampled_from([{}, {"factor": 3}, {"bound": 0.15}]))
    return replace(
        PAPER,
        **asked,
        by_model=draw(st.booleans()),
        items=draw(st.integers(1, 5000)),
        others=[replace(KNOWLEDGE, items=draw(st.integers(0, 6000)))],
        audited=draw(st.integers(0, 300)),
        opening=2,
        strata={"a": [Group(0.1, **wish), Group(0.9)]},
    )


@settings(max_examples=150, deadline=None, derandomize=True)
@given(designs())
def test_whatever_is_offered_fits_its_people_and_meets_its_bound(design):
    found = forecast(design)
    for each in alternatives(found).values() if found.obstacle else [found]:
        asked = each.design
        seconds = sum(load.items * load.asked * 18 for load in each.loads)
        minutes = min(asked.minutes or MOST_MINUTES, MOST_MINUTES)
        assert seconds <= each.people * (minutes - 2) * 60 + 1e-3
        assert 30 <= each.value.usable <= each.people
        assert each.bound <= (asked.bound or 1) + 1e-9
        assert each.people == (asked.people or each.people)
