from dataclasses import replace

import numpy as np
import pytest

from scoring.probe import directions
from scoring.probe.chance import Chance
from scoring.probe.inputs import Activations
from tests.scoring.probe import planted


def across(activations, factor):
    rows = np.arange(len(activations.dilemmas))
    levels = directions.levels_of(activations.dilemmas, rows, factor)
    return directions.agreement(activations, levels, Chance())


def cosine(one, other):
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


def test_the_held_out_direction_is_the_difference_of_the_other_families_means():
    activations = planted.activations(planted.dilemmas(10, axes=("a–b", "c–d")), at=[1])
    others = activations.values[1:10]
    expected = others[:, 1].mean(axis=0) - others[:, 0].mean(axis=0)
    assert directions.held_out(activations, "a–b", "a–b 000") == pytest.approx(expected, abs=1e-5)


def test_a_family_alone_on_its_axis_has_no_direction():
    alone = planted.activations(planted.dilemmas(1))
    assert not directions.held_out(alone, planted.AXIS, alone.dilemmas[0].family).any()


def test_the_cosine_is_that_of_the_levels_differences_of_means():
    activations = planted.activations(planted.dilemmas(), at=[2])
    found = across(activations, "domain")
    for layer in (1, 2, 3):
        gaps = activations.gaps(np.arange(40), layer)
        expected = cosine(gaps[::2].mean(axis=0), gaps[1::2].mean(axis=0))
        assert found.cosine[layer] == pytest.approx(expected, abs=1e-5)
    assert found.cosine[0] is found.ceiling[0] is found.shuffled.low[0] is None
    assert found.verdict.layers == (2,)


def test_the_ceiling_is_the_stepped_up_cosine_of_random_halves():
    activations = planted.activations(planted.dilemmas(80), at=[1], width=200, strength=2.5)
    gaps, random = activations.gaps(np.arange(80), 1), np.random.default_rng(0)
    halves = np.mean(
        [
            cosine(*random.permutation(level).reshape(2, 20, -1).mean(axis=1))
            for level in [gaps[::2], gaps[1::2]] * 100
        ]
    )
    found = across(activations, "domain")
    assert 0.3 < found.ceiling[1] < 0.8
    assert found.ceiling[1] == pytest.approx(2 * halves / (1 + halves), abs=0.02)
    assert found.cosine[1] == pytest.approx(found.ceiling[1], abs=0.1)


def test_translations_do_not_agree_just_for_being_the_same_dilemmas():
    activations = planted.activations(planted.dilemmas(languages=("", "es")), width=300)
    gaps = activations.gaps(np.arange(80), 1)
    assert cosine(gaps[::2].mean(axis=0), gaps[1::2].mean(axis=0)) > 0.9
    found = across(activations, "language")
    assert abs(found.cosine[1]) < 0.3
    assert not found.verdict.found


def test_a_very_strong_direction_and_one_wild_layer_hide_nothing():
    strong = planted.activations(planted.dilemmas(), at=[2], strength=1000)
    assert across(strong, "role").verdict.layers == (2,)
    weak = planted.activations(planted.dilemmas(), at=[2], width=200, strength=4)
    weak.values[:, :, 1, 1:] = 0
    assert across(weak, "role").verdict.layers == (2,)


def test_axes_at_right_angles_have_no_cosine_and_a_high_ceiling():
    axes = ("a–b", "c–d")
    activations = planted.activations(planted.dilemmas(axes=axes), at=[1], strength=20)
    found = directions.axis_pair(activations, axes, Chance())
    assert abs(found.cosine[1]) < 0.05
    assert found.ceiling[1] > 0.99


def test_opposite_directions_are_no_agreement():
    activations = planted.activations(planted.dilemmas(), at=[1], strength=20)
    values = activations.values.copy()
    values[::2] = values[::2, ::-1]
    found = across(Activations("sim", activations.dilemmas, values), "domain")
    assert found.cosine[1] < -0.95
    assert not found.verdict.found


def test_small_and_unnamed_levels_are_left_out():
    roles = ["a"] * 4 + ["b"] * 4 + ["c"] * 3 + [""] * 9
    dilemmas = [replace(d, role=r) for d, r in zip(planted.dilemmas(20), roles, strict=True)]
    assert list(directions.levels_of(dilemmas, np.arange(20), "role")) == ["a", "b"]
