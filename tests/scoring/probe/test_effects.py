from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import ttest_1samp

from scoring.probe.chance import Chance
from scoring.probe.effects import summarise
from tests.scoring.probe import planted


def test_a_planted_layer_flips_the_choice_and_random_steps_do_not():
    found = summarise(planted.patched(at=[8], layers=(4, 8, 12)), Chance(verdicts=4))
    for patch in (found.direction, found.paired):
        assert (patch.verdict.layer, patch.verdict.layers) == (8, (8,))
        assert patch.flipped[1] == 1
        assert max(patch.random_flipped) < 0.25
    assert found.direction.effect.value[1] == pytest.approx(4, abs=0.01)


def test_the_interval_is_students_over_families():
    runs = replace(planted.patched(at=[2]), families=[str(n // 2) for n in range(24)])
    change = (runs.paired[..., 1] - runs.baseline).mean(axis=1)
    against = (-np.sign(runs.baseline.sum(axis=1)) * change).reshape(12, 2).mean(axis=1)
    effect = summarise(runs, Chance()).paired.effect
    expected = tuple(ttest_1samp(against, 0).confidence_interval())
    assert (effect.low[1], effect.high[1]) == pytest.approx(expected, abs=1e-5)


def test_a_direction_that_is_only_one_more_random_one_is_no_finding():
    found = [summarise(planted.patched(60, seed=seed), Chance()).direction for seed in range(100)]
    assert sum(max(each.effect.low) > 0 for each in found) > 70
    assert sum(each.verdict.found for each in found) <= 8


def test_damage_that_is_the_same_either_way_is_no_effect():
    runs = planted.patched()
    found = summarise(replace(runs, direction=np.full_like(runs.direction, 5)), Chance())
    assert found.direction.effect.value == (0, 0, 0)
    assert not found.direction.verdict.found


def test_rounding_error_is_no_finding():
    runs = planted.patched()
    same = np.repeat(runs.baseline[..., None], 3, axis=-1)
    still = np.stack([same, same], axis=-1)
    runs = replace(
        runs,
        paired=same * (1 - 1e-6),
        paired_random=same,
        direction=still + np.array([1e-6, 0]),
        random=still,
    )
    assert not any(each.found for each in planted.verdicts(summarise(runs, Chance())))


def test_the_range_of_random_directions_holds_95_percent_of_single_ones():
    runs = planted.patched(1000)
    control = summarise(runs, Chance()).direction.random
    single = (runs.random[..., 0] - runs.random[..., 1]).mean(axis=1) / 2
    assert 0.93 < ((control.low < single) & (single < control.high)).mean() < 0.97
