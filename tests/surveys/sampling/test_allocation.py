import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surveys.sampling.allocation import Allocation, FrameStratum, allocate
from tabular.errors import InputError


def strata(*people, **wishes):
    return [
        FrameStratum(name, count, **wishes.get(name, {}))
        for name, count in zip("abcdefgh", people, strict=False)
    ]


@pytest.mark.parametrize(
    ("frame", "total", "sizes"),
    [
        (strata(700, 200, 100), 100, [70, 20, 10]),
        (strata(560, 270, 170), 10, [5, 3, 2]),
        (strata(9990, 5, 5), 20, [18, 1, 1]),
        (strata(900, 100, b={"factor": 3}), 120, [90, 30]),
        (strata(900, 10, b={"factor": 50}), 100, [90, 10]),
        (strata(600, 300, 100, c={"exact": 40}), 100, [40, 20, 40]),
        (strata(50, 50, a={"exact": 3}, b={"exact": 4}), 7, [3, 4]),
        (strata(1, 1), 2, [1, 1]),
    ],
)
def test_sizes_are_those_worked_out_by_hand(frame, total, sizes):
    assert allocate(frame, total).sizes == sizes


def test_the_design_effect_is_that_of_the_base_weights():
    assert allocate(strata(900, 100, b={"factor": 3}), 120).design_effect == pytest.approx(1.12)


@pytest.mark.parametrize(
    ("frame", "total", "cause"),
    [
        (strata(5, 5, 5), 2, "at least 3 people"),
        (strata(5, 5), 11, "At most 10 people"),
        (strata(5, 5, a={"exact": 6}), 8, "has 5 in 'a'"),
        (strata(5, 5, a={"exact": 2}), 8, "At most 7 people .* exact sizes"),
        (strata(5, 5, a={"exact": 2, "factor": 2}), 4, "not both"),
    ],
)
def test_what_cannot_be_drawn_is_refused(frame, total, cause):
    with pytest.raises(InputError, match=cause):
        allocate(frame, total)


def test_small_strata_are_exposed_unless_they_share_a_probability():
    assert allocate(strata(900, 50, 50), 100).exposed == []
    assert allocate(strata(900, 49, 100), 105).exposed == ["b"]


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(1, 5000), st.floats(0.01, 1000)), min_size=1, max_size=8),
    st.data(),
)
def test_every_allocation_adds_up_and_keeps_the_rates_in_proportion(parts, data):
    frame = [FrameStratum("", people, factor) for people, factor in parts]
    total = data.draw(st.integers(len(frame), sum(each.people for each in frame)))
    drawn = allocate(frame, total).strata
    assert sum(each.drawn for each in drawn) == total
    assert all(1 <= each.drawn <= each.people for each in drawn)
    # One rate explains every size to within a person, wherever no bound holds it.
    above = [(s.drawn - 1) / s.people / s.factor for s in drawn if s.drawn > 1]
    below = [(s.drawn + 1) / s.people / s.factor for s in drawn if s.drawn < s.people]
    assert max(above, default=0) <= min(below, default=float("inf"))


@pytest.mark.parametrize("seed", range(40))
def test_a_stratums_number_points_to_nobody_whom_its_probability_hides(seed):
    rng = random.Random(seed)
    sizes = [rng.choice([1, 3, 9, 10, 40]) for _ in range(rng.randint(2, 8))]
    drawn = Allocation([FrameStratum("", n * rng.choice([2, 10]), drawn=n) for n in sizes])
    tickets = [
        (stratum.probability, number)
        for stratum, number in zip(drawn.strata, drawn.stratum_numbers, strict=True)
        for _ in range(stratum.drawn)
    ]
    by_probability = Counter(probability for probability, _ in tickets)
    for (probability, _), sharing in Counter(tickets).items():
        assert sharing >= min(10, by_probability[probability])
    assert len(set(drawn.stratum_numbers)) == len(set(tickets)) >= sum(n >= 10 for n in sizes)
