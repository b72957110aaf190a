"""The report's sentences claim what the verdicts support, and no more."""

from dataclasses import replace

import pytest

from scoring.probe.report.findings import Answer, findings_of
from scoring.probe.report.omissions import omissions
from scoring.probe.report.outcome import Outcome
from scoring.probe.results import NotPossible, Verdict

FAILED = Verdict(found=False, p=0.06, layer=2, layers=())


def with_axes(results, change):
    checkpoint = results.checkpoints[0]
    return findings_of(replace(checkpoint, axes=tuple(map(change, checkpoint.axes))), results)


def test_a_planted_direction_is_found_and_its_use_is_claimed_only_on_its_axis(results):
    *read, used, follows = findings_of(results.checkpoints[0], results)
    assert {each.verdict for each in (*read, follows)} == {Answer.FOUND}
    assert used.verdict is Answer.PARTLY
    assert used.title.startswith("On sacred–secular, adding the direction moves")
    assert " in log-odds at layer 3, which turns 100% of choices" in used.sentences[0]
    assert used.sentences[1] == "Survival–self-expression: not shown."


def test_nothing_is_claimed_of_noise(results):
    found = findings_of(results.checkpoints[1], results)
    assert [each.section for each in found if each.verdict is not Answer.NOT_SHOWN] == ["patching"]
    assert found[4].verdict is Answer.NOT_TESTED


def test_a_perfect_score_that_fails_its_test_is_neither_claimed_nor_quoted(results):
    def fail(axis):
        perfect = replace(axis.by_dilemma, accuracy=(1.0,) * 5, words=0.97)
        return replace(axis, by_dilemma=replace(perfect, verdict=FAILED, beyond_words=FAILED))

    probe, words, *_ = with_axes(results, fail)
    assert (probe.verdict, probe.sentences) == (Answer.NOT_SHOWN, [])
    assert words.verdict is Answer.NOT_SHOWN
    assert words.sentences[0] == "Sacred–secular: not shown, where words get 97%."


def test_an_axis_that_was_not_tested_is_left_out_of_the_claim(results):
    def skip_one(axis):
        return replace(axis, by_domain=NotPossible("No.")) if "sacred" in axis.name else axis

    domains = with_axes(results, skip_one)[2]
    assert domains.verdict is Answer.PARTLY
    assert domains.title.startswith("On survival–self-expression, ")
    assert domains.sentences[0] == "Sacred–secular: not tested."


def test_directions_that_agree_across_some_factors_say_which(results):
    def fail_roles(axis):
        roles = replace(axis.across["role"], verdict=FAILED)
        return replace(axis, across=axis.across | {"role": roles})

    agree = with_axes(results, fail_roles)[3]
    assert agree.verdict is Answer.PARTLY
    assert agree.sentences[0].endswith(
        "found across domains and languages; not shown across roles."
    )


@pytest.mark.parametrize(
    ("simulated", "modelled", "shares"),
    [
        (False, False, "the community’s shares"),
        (True, False, "the simulated shares"),
        (False, True, "the modelled shares"),
        (True, True, "the simulated and modelled shares"),
    ],
)
def test_the_claim_about_shares_says_what_they_are(results, simulated, modelled, shares):
    marked = replace(results, simulated=simulated, modelled=modelled)
    assert findings_of(marked.checkpoints[0], marked)[-1].title.endswith(f"follow {shares}.")


@pytest.mark.parametrize(
    ("layers", "named"),
    [
        ((4,), "layer 4"),
        ((2, 3, 4, 9), "layers 2–4 and 9"),
        ((1, 3, 5, 7, 8), "5 layers from 1 to 8"),
    ],
)
def test_only_the_layers_that_pass_are_named(layers, named):
    assert Outcome(replace(FAILED, found=True, layers=layers), "", "").layers == named


def test_an_omission_is_listed_once_with_the_checkpoints_that_it_concerns(results):
    assert [(each.what, each.where) for each in omissions(results)] == [("Patching", ["noise"])]
