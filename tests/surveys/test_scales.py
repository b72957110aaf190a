"""How respondents are asked, and checked on, options off the scale or with no order."""

import random
from dataclasses import replace
from types import SimpleNamespace

import pytest

from items.kinds.base import SCALE
from items.scales import option_scale
from items.wording import Wording
from surveys.kinds import ASKING
from surveys.language.voice import built_in
from surveys.quality import flags
from surveys.quality.rules import PRESETS
from surveys.respondent.questions import Question
from tests.surveys.quality.test_flags import BANK, SAME, VALUE, frame

FAITH = Wording("Which?", ("Baptist", "Refused", "Catholic", "Muslim"), details={"ordered": "no"})
VOICE = SimpleNamespace(say=built_in("en"))


def orders(wording):
    rng = random.Random(0)
    return {tuple(ASKING["value"].deal(wording, rng)[1]) for _ in range(60)}


def test_only_options_declared_to_have_no_order_are_shuffled():
    assert (len(orders(FAITH)), {order[-1] for order in orders(FAITH)}) == (6, {2})
    assert orders(replace(FAITH, details={})) == {(1, 3, 4, 2)}
    assert orders(Wording("", SCALE)) == {(1, 2, 3, 4, 5)}


@pytest.mark.parametrize(
    ("options", "phrase"),
    [(("Yes", "No", "Refused"), "ask_question"), ((*SCALE, "Refused"), "ask_value")],
)
def test_a_translation_is_asked_on_the_scale_of_its_original(options, phrase):
    order = range(1, len(options) + 1)
    words = Wording("?", tuple(f"Neno {number}" for number in order))
    question = Question.of("value", Wording("", options), words, order, 1, VOICE, "sw")
    assert (question.instruction, question.apart) == (VOICE.say[phrase], (len(options),))
    assert question.options == list(words.options)


@pytest.mark.parametrize(
    ("options", "answers", "expected"),
    [
        ("Yes|No|Refused", (1, 2), [1, 1]),
        ("Yes|No|Refused", (1, 3), [0, 0]),
        ("Baptist|Catholic|Muslim", (1, 3), [0, 0]),
    ],
)
def test_a_pair_is_judged_only_on_answers_that_have_a_side(options, answers, expected):
    bank = replace(BANK, scales={VALUE: option_scale(Wording("", tuple(options.split("|"))))})
    people = flags.gather(
        frame(zip((VALUE, SAME), answers, strict=True)), bank, PRESETS["rate"]
    ).people
    assert people[["pairs", "pairs_failed"]].iloc[0].tolist() == expected


@pytest.mark.parametrize(("option", "in_runs"), [(3, 12), (2, 0)])
def test_declining_every_question_is_no_straight_line(option, in_runs):
    asked = range(VALUE, VALUE + 12)
    scales = dict.fromkeys(asked, option_scale(FAITH))
    bank = flags.Bank(dict.fromkeys(asked, 4), frozenset(asked), {}, [], scales)
    answers = frame([(revision, option, [3, 1, 4, 2]) for revision in asked])
    assert flags.gather(answers, bank, PRESETS["rate"]).people["in_runs"].item() == in_runs
