import pytest
from scipy.stats import binom

from surveys.sampling.precision import Sample, chance_of, predict

SAMPLE = Sample(people=6000, answers=200, design_effect=2)


def test_everyones_sizes_are_those_worked_out_by_hand():
    found = predict(SAMPLE)
    assert found.direct == 100
    assert 1 / found.modelled == pytest.approx(0.87 / 200 + 0.15 / 3000)


def test_a_small_groups_sizes_are_those_worked_out_by_hand():
    found = predict(SAMPLE, 0.02)
    assert (found.people, found.answers, found.direct) == (120, 4, 2)
    apart = 0.98**2
    variance = (0.87 + 0.75 * apart) / 200 + 0.15 / 60 + 0.001 * apart
    assert 1 / found.modelled == pytest.approx(variance)


def test_a_smaller_group_is_never_known_better():
    sizes = [predict(SAMPLE, share / 100).modelled for share in range(1, 101)]
    assert sizes == sorted(sizes)


def test_more_items_cannot_make_up_for_few_people_in_a_score():
    found = predict(SAMPLE, 0.01)
    assert found.score_size(10) < found.score_size(10**6) < 0.25 / 0.003 * 30


@pytest.mark.parametrize(("people", "share"), [(6000, 0.007), (6000, 0.01), (100, 0.5), (50, 1)])
def test_the_chance_of_enough_people_is_the_binomial_one(people, share):
    exact = binom.sf(49, people, share)
    assert chance_of(50, people * share, share) == pytest.approx(exact, abs=0.01)
