from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ortho_group

from scoring.probe import alignment
from scoring.probe.alignment import Kernels
from scoring.probe.inputs import Activations
from tests.scoring.probe import planted

quick = settings(max_examples=25, derandomize=True, deadline=None)


@st.composite
def two_sets(draw):
    """Draw two related (dilemmas, 2, width) sets of activations, of different widths."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    count, width, other = (draw(st.integers(3, 20)) for _ in range(3))
    x = random.normal(size=(count, 2, width))
    return x, x @ random.normal(size=(width, other)) + random.normal(size=(count, 2, other)), random


def kernels(values):
    return Kernels.of(values[:, :, None], np.arange(len(values)))


def aligned(x, y):
    return kernels(x).alignment(kernels(y)).item()


@quick
@given(two_sets())
def test_it_is_the_formula_and_symmetric_and_1_with_itself(drawn):
    x, y = (each.reshape(2 * len(each), -1) - each.mean(axis=(0, 1)) for each in drawn[:2])
    norm = np.linalg.norm
    assert aligned(*drawn[:2]) == pytest.approx(norm(y.T @ x) ** 2 / norm(x.T @ x) / norm(y.T @ y))
    assert aligned(drawn[0], drawn[1]) == pytest.approx(aligned(drawn[1], drawn[0]))
    assert aligned(drawn[0], drawn[0]) == pytest.approx(1)


@quick
@given(two_sets(), st.sampled_from([-1e6, -1, 1e-6, 3, 1e6]))
def test_rotation_scale_translation_and_a_common_order_change_nothing(drawn, scale):
    x, y, random = drawn
    before, width, order = aligned(x, y), x.shape[2], random.permutation(len(x))
    assert aligned(x @ ortho_group.rvs(width, random_state=random), y) == pytest.approx(before)
    assert aligned(x * scale, y) == pytest.approx(before)
    assert aligned(x + scale * random.normal(size=width), y) == pytest.approx(before)
    assert aligned(x[order], y[order]) == pytest.approx(before)


def test_a_general_linear_map_does_change_it():
    x = np.random.default_rng(0).normal(size=(200, 2, 16))
    assert aligned(x, x * np.array([100] + [1] * 15)) < 0.4


def test_the_control_is_the_mean_over_every_pairing():
    random = np.random.default_rng(0)
    x, y = (random.normal(size=(4, 1, 6)) + random.normal(size=(4, 2, 6)) for _ in range(2))
    x[:, 1] += 2
    every = [
        aligned(x, np.array([y[row, ::step] for row, step in zip(order, steps, strict=True)]))
        for order, steps in product(permutations(range(4)), product([1, -1], repeat=4))
    ]
    assert kernels(x).by_chance(kernels(y)).item() == pytest.approx(np.mean(every))


def test_few_dilemmas_inflate_unrelated_models_and_the_control_alike():
    dilemmas = planted.dilemmas(10)
    one = planted.activations(dilemmas, width=500)
    other = planted.activations(dilemmas, width=300, layers=3, seed=1)
    found = alignment.between(one, other, 0)
    assert np.shape(found.value) == (4, 3)
    assert found.value[2][2] > 0.9
    assert found.value[2][2] == pytest.approx(found.shuffled[2][2], abs=0.01)
    assert found.value[0] == found.shuffled[0] == (None,) * 3


def test_translations_are_matched_by_item_in_any_order():
    whole = planted.activations(planted.dilemmas(languages=("", "es", "fr")))
    rows = [*range(0, 120, 3), *range(91, 0, -3), 2, 5]
    some = Activations("sim", [whole.dilemmas[row] for row in rows], whole.values[rows])
    (found,) = alignment.between_languages(some, 0)
    assert (found.languages, found.dilemmas) == (("", "es"), 31)
    assert found.value[1] > 0.95
    assert found.shuffled[1] < 0.4


def test_very_many_dilemmas_are_sampled_alike_in_both_models(monkeypatch):
    monkeypatch.setattr(alignment, "MOST_DILEMMAS", 12)
    one = planted.activations(planted.dilemmas())
    found = alignment.between(one, Activations("copy", one.dilemmas, one.values * 2), 0)
    assert (found.dilemmas, found.value[1][1]) == (12, 1)
