from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr

from scoring.probe import community, directions
from scoring.probe.chance import Chance
from scoring.probe.inputs import Activations
from tests.scoring.probe import planted


def follows(activations):
    return community.follows(activations, np.arange(len(activations.dilemmas)), Chance())


def test_it_is_spearmans_correlation_of_held_out_places_with_shares():
    activations = planted.activations(planted.dilemmas(), at=[2], lean=8)
    middles = activations.values[:, :, 2].mean(axis=1)
    places = []
    for dilemma, middle in zip(activations.dilemmas, middles - middles.mean(axis=0), strict=True):
        direction = directions.held_out(activations, planted.AXIS, dilemma.family)[2]
        places.append(middle @ direction / np.linalg.norm(direction))
    expected = spearmanr(places, [each.share for each in activations.dilemmas]).statistic
    found = follows(activations)
    assert found.verdict.layers == (2,)
    assert found.correlation.value[2] == pytest.approx(expected, abs=1e-5)
    assert spearmanr(found.points).statistic == pytest.approx(expected)
    assert found.correlation.low[2] < expected < found.correlation.high[2]
    assert found.correlation.value[0] is None


@pytest.mark.parametrize("lean", [0, -8])
def test_a_direction_that_ignores_or_opposes_the_shares_is_no_finding(lean):
    assert not follows(planted.activations(planted.dilemmas(), at=[2], lean=lean)).verdict.found


def test_two_domains_that_differ_in_both_are_no_finding():
    dilemmas = [
        replace(each, share=each.share / 2 + n % 2 / 2)
        for n, each in enumerate(planted.dilemmas(60))
    ]
    activations = planted.activations(dilemmas, at=[2])
    activations.values[1::2, :, 2, 0] += 10
    found = follows(activations)
    assert found.correlation.value[2] > 0.6
    assert found.shuffled.value[2] > 0.6
    assert not found.verdict.found


def test_a_languages_offset_moves_no_place():
    whole = planted.activations(planted.dilemmas(languages=("", "es")), at=[2], lean=8)
    rows = [row for row in range(80) if row % 4 != 1]
    some = Activations("sim", [whole.dilemmas[row] for row in rows], whole.values[rows])
    before = follows(some)
    some.values[[each.language == "es" for each in some.dilemmas]] += 32
    assert follows(some).correlation.value[2] == pytest.approx(before.correlation.value[2])
    assert before.families == 40


def test_only_dilemmas_with_shares_count_and_their_source_is_marked():
    dilemmas = [replace(each, simulated=False) for each in planted.dilemmas(12)]
    dilemmas[0] = replace(dilemmas[0], share=None, simulated=True)
    dilemmas[1] = replace(dilemmas[1], modelled=True)
    found = follows(planted.activations(dilemmas))
    assert (found.families, found.modelled, found.simulated) == (11, True, False)


@pytest.mark.parametrize("count", [10, 40])
def test_the_interval_covers_the_true_correlation(count):
    drawn = np.random.default_rng(0).multivariate_normal(
        [0, 0], [[1, 0.6], [0.6, 1]], (2000, count)
    )
    ranks = drawn.argsort(axis=1).argsort(axis=1)
    found = 1 - 6 * np.sum(np.diff(ranks)[..., 0] ** 2, axis=1) / (count**3 - count)
    low, high = community.interval(found, count)
    true = 6 / np.pi * np.arcsin(0.6 / 2)
    assert 0.93 < np.mean((low < true) & (true < high)) < 0.98
