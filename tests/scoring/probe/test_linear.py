from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from scoring.probe import linear
from scoring.probe.chance import Chance
from scoring.probe.inputs import Activations
from tests.scoring.probe import planted


def probe(activations, *, by_domain=False):
    dilemmas, rows = activations.dilemmas, np.arange(len(activations.dilemmas))
    folds = (
        linear.folds_by_domain(dilemmas, rows)
        if by_domain
        else linear.folds_by_family(dilemmas, rows, 0)
    )
    return linear.probes(activations, rows, [folds], Chance())[0]


@pytest.mark.parametrize(("count", "width", "signal"), [(12, 40, 0), (90, 10, 1), (600, 30, 10)])
def test_the_weights_are_those_of_scikit_learn(count, width, signal):
    random = np.random.default_rng(count)
    signs = random.choice([-1, 1], (count, 4)).astype(np.float32)
    gaps = linear.coordinates(random.normal(size=(count, width)) + signal * signs[:, :1], 0)
    for own, weights in zip(signs.T, linear.fit(gaps, signs).T, strict=True):
        model = LogisticRegression(C=1 / linear.PENALTY, fit_intercept=False, tol=1e-8)
        expected = model.fit(gaps.astype(float), own).coef_[0]
        assert np.linalg.norm(weights - expected) < 0.01 * np.linalg.norm(expected)


def test_the_components_know_nothing_of_the_poles(monkeypatch):
    monkeypatch.setattr(linear, "COMPONENTS", 5)
    random = np.random.default_rng(0)
    gaps, signs = random.normal(1, size=(40, 60)), random.choice([-1, 1], (40, 1))
    one, other = linear.coordinates(gaps, 0), signs * linear.coordinates(signs * gaps, 0)
    assert one.shape == (40, 5)
    assert one @ one.T == pytest.approx(other @ other.T, abs=1e-4)


def test_a_planted_direction_is_found_at_its_layer_and_shuffles_give_chance():
    found = probe(planted.activations(planted.dilemmas(60), at=[2], width=80, strength=5))
    assert found.verdict.layers == found.beyond_words.layers == (2,)
    assert found.accuracy[2] > 0.9
    assert found.shuffled.value == pytest.approx([0.5] * 4, abs=0.02)
    assert found.accuracy[0] == found.shuffled.low[0] == found.shuffled.high[0] == 0.5


def test_among_perfect_layers_the_surest_is_the_best():
    activations = planted.activations(planted.dilemmas(), at=[1, 2, 3], strength=12)
    activations.values[:, 1, 2] += 3
    found = probe(activations)
    assert found.accuracy[1:] == (1, 1, 1)
    assert found.verdict.layer == 2


def test_one_vast_dimension_hides_nothing():
    activations = planted.activations(planted.dilemmas(), at=[2])
    plain = probe(activations)
    activations.values[..., 7] *= 4096
    assert probe(activations).accuracy[2] == pytest.approx(plain.accuracy[2], abs=0.05)


def test_a_pole_that_one_dimension_of_many_carries_is_found():
    activations = planted.activations(planted.dilemmas(100), at=[2], width=300, strength=8)
    assert probe(activations).accuracy[2] > 0.95


def test_translations_do_not_leak_between_folds():
    dilemmas = planted.dilemmas(30, languages=("", "es", "fr"))
    activations = planted.activations(dilemmas, width=100)
    apart = [replace(each, family=each.family + each.language) for each in dilemmas]
    assert min(probe(Activations("sim", apart, activations.values)).accuracy[1:]) > 0.85
    together = probe(activations)
    assert max(together.accuracy) < 0.75
    assert (together.dilemmas, together.verdict.found) == (30, False)


def test_a_held_out_domain_takes_its_variants_in_other_domains_along():
    dilemmas = planted.dilemmas(45, domains=15)
    dilemmas[1] = replace(dilemmas[1], family=dilemmas[0].family)
    dilemmas[44] = replace(dilemmas[44], domain="")
    folds = linear.folds_by_domain(dilemmas, np.arange(45))
    assert len(folds) == linear.MOST_DOMAIN_FOLDS
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(44))
    for fold in folds:
        for label in ("domain", "family"):
            tested = {getattr(dilemmas[row], label) for row in fold.test}
            assert tested.isdisjoint(getattr(dilemmas[row], label) for row in fold.train)


def test_a_direction_that_all_domains_share_carries_over():
    activations = planted.activations(planted.dilemmas(56, domains=7), at=[3])
    verdict = probe(activations, by_domain=True).verdict
    assert (verdict.found, verdict.layer) == (True, 3)


def test_unrelated_directions_of_domains_do_not_carry_over():
    runs = [planted.unrelated_domains(seed) for seed in range(5)]
    assert probe(runs[0]).verdict.found
    assert sum(probe(each, by_domain=True).verdict.found for each in runs) <= 1


def test_what_the_words_give_away_is_not_beyond_words():
    found = probe(planted.only_words(0))
    assert found.verdict.found
    assert found.words > 0.75
    assert not found.beyond_words.found


@pytest.mark.parametrize("pair", [("{0}", "{0}{0}"), ("{0}留下", "{0}离开")])
def test_length_alone_and_unspaced_words_count_as_words(pair):
    dilemmas = [
        replace(each, actions=tuple(own.format("x" * (27 + n)) for own in pair))
        for n, each in enumerate(planted.dilemmas(20))
    ]
    assert probe(planted.activations(dilemmas)).words == 1


def test_actions_without_words_give_chance():
    dilemmas = [replace(each, actions=("1", "2")) for each in planted.dilemmas(10)]
    assert probe(planted.activations(dilemmas)).words == 0.5
