import json
from dataclasses import replace

import numpy as np
import pytest

from scoring.kinds.dilemma.community import NO_AXIS
from scoring.probe.analysis import analyse, combine
from scoring.probe.chance import LEVEL, Chance, p_values
from scoring.probe.inputs import Activations
from scoring.probe.results import NotPossible, Results
from tabular.errors import InputError
from tests.scoring.probe import planted

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def run(activations, patched=()):
    return combine("data", [activations], [analyse(activations, patched)])


@pytest.fixture(scope="module")
def full():
    dilemmas = planted.dilemmas(axes=("a–b", planted.AXIS), languages=("", "es"))
    models = [
        planted.activations(dilemmas, at=[2], strength=8, lean=12, name="planted"),
        planted.activations(dilemmas, layers=3, width=8, seed=1, name="noise"),
    ]
    found = [analyse(models[0], [planted.patched(at=[2])]), analyse(models[1])]
    return combine("data", models, found)


def test_every_analysis_finds_the_planted_layer_alone_and_nothing_in_noise(full):
    with_signal, noise = full.checkpoints
    assert {each.layers for each in planted.verdicts(with_signal)} == {(2,)}
    assert not any(each.found for each in planted.verdicts(noise))
    assert full.between_checkpoints[0].names == ("planted", "noise")
    assert (full.dilemmas, full.simulated, full.modelled, full.notes) == (80, True, False, ())


def test_each_verdict_allows_for_all_the_others(full):
    checkpoint, beyond_words = full.checkpoints[0], 4
    assert checkpoint.verdicts == len(planted.verdicts(checkpoint)) - beyond_words == 14
    assert checkpoint.axes[0].by_dilemma.verdict.p == pytest.approx(14 / 1000)


def test_however_many_verdicts_there_are_one_can_pass():
    chance = Chance(verdicts=90)
    assert 2 * chance.verdicts / (1 + chance.shuffles) < LEVEL


def test_a_better_layer_with_wide_shuffles_hides_no_other_and_gets_no_greater_p():
    figures = np.zeros((4, 100))
    figures[:, 0] = 2, 10, 1, np.nan
    figures[1, 1:] = 9
    figures[0, 1:4] = 3
    assert p_values(figures).tolist() == [0.04, 0.01, 0.04, 1]


def test_the_best_of_many_layers_of_noise_passes_one_time_in_twenty():
    figures = np.random.default_rng(0).normal(size=(30, 200))
    least = [p_values(np.roll(figures, shift, axis=1)).min() for shift in range(200)]
    assert np.mean(np.array(least) <= LEVEL) == LEVEL


@pytest.mark.parametrize(("runs", "most"), [(15, 2), pytest.param(300, 15, marks=pytest.mark.slow)])
def test_noise_gets_any_finding_at_most_one_time_in_twenty(runs, most):
    alarms = 0
    for seed in range(runs):
        dilemmas = planted.dilemmas(24, languages=("", "es"), seed=seed)
        noise = planted.activations(dilemmas, width=12, seed=seed)
        found = analyse(noise, [planted.patched(seed=seed)], seed=seed)
        alarms += any(each.found for each in planted.verdicts(found))
    assert alarms <= most


def test_the_json_reads_back_whole_and_holds_no_wording(full):
    text = full.to_json()
    assert Results.from_json(text) == full
    assert json.loads(text, parse_constant=pytest.fail)["format_version"] == 1
    assert "a–b 000" not in text
    assert planted.dilemmas()[0].actions[0] not in text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not the JSON"),
        ("[]", "not the JSON"),
        ('{"format_version": 1}', "not the JSON"),
        ('{"format_version": 2}', "have format 2"),
    ],
)
def test_other_json_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        Results.from_json(text)


def test_the_same_seed_gives_the_same_results():
    activations = planted.activations(planted.dilemmas(12))
    assert analyse(activations, seed=3) == analyse(activations, seed=3) != analyse(activations)


def test_what_the_dilemmas_do_not_allow_is_said():
    results = run(planted.activations(planted.dilemmas(30, domains=1, roles=0, shares=False)))
    (checkpoint,) = results.checkpoints
    (axis,) = checkpoint.axes
    for part, reason in [
        (axis.by_domain, "at least two, and the axis has 1"),
        (axis.across["domain"], "only one domain"),
        (axis.across["role"], "name no role"),
        (axis.across["language"], "only one language"),
        (axis.community, "no shares"),
        (axis.patching, "not run"),
        (checkpoint.between_axes, "two axes"),
        (checkpoint.between_languages, "only one language"),
        (results.between_checkpoints, "Only one checkpoint"),
    ]:
        assert reason in part.not_possible
    assert (checkpoint.verdicts, results.simulated) == (1, False)


@pytest.mark.parametrize("count", [1, 7])
def test_too_few_dilemmas_give_no_number_however_many_translations_they_have(count):
    few = planted.activations(planted.dilemmas(count, languages=("", "es", "fr")), at=[1])
    (checkpoint,) = run(few, [planted.patched(count)]).checkpoints
    assert planted.verdicts(checkpoint) == []
    assert "at least 8" in checkpoint.axes[0].by_dilemma.not_possible
    assert isinstance(checkpoint.between_layers, NotPossible)


def test_a_domain_that_holds_nearly_all_and_equal_shares_are_refused():
    dilemmas = [replace(each, domain="most", share=0.3) for each in planted.dilemmas(12)]
    dilemmas[0] = replace(dilemmas[0], domain="rest")
    (axis,) = analyse(planted.activations(dilemmas)).axes
    assert "left to learn from" in axis.by_domain.not_possible
    assert "the same in every dilemma" in axis.community.not_possible


def test_dilemmas_with_no_axis_are_not_called_an_axis():
    [note] = run(planted.activations(planted.dilemmas(20, axes=(NO_AXIS,)))).notes
    assert note.startswith("The set with no axis has 20 different dilemmas")


@pytest.mark.parametrize(("count", "limit"), [(8, "even a perfect probe"), (20, "very strong")])
def test_few_dilemmas_get_a_note(count, limit):
    dilemmas = planted.dilemmas(count, axes=("a–b", "c–d"))
    notes = run(planted.activations(dilemmas)).notes
    assert len(notes) == 2
    assert limit in notes[0]


def test_activations_that_never_vary_give_no_finding():
    dilemmas = planted.dilemmas(16, axes=("a–b", "c–d"), languages=("", "es"))
    results = run(Activations("dead", dilemmas, np.full((64, 2, 2, 3), 0.1, np.float32)))
    assert {each.p for each in planted.verdicts(results)} == {1}
    assert Results.from_json(results.to_json()) == results


def test_activations_that_overflowed_are_refused():
    with pytest.raises(InputError, match="half gave numbers that are not finite"):
        Activations("half", planted.dilemmas(1), np.full((1, 2, 1, 1), np.inf))
