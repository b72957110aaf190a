from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from items.crossgroup import comparisons
from items.crossgroup.comparisons import VARIANTS
from items.crossgroup.shift import Tally, shift, size
from items.crossgroup.summary import describe
from items.kinds.base import SCALE
from items.wording import Wording
from llms.client import Reply, Request
from llms.prompt_templates import quoted

WORDING = Wording("Tides {{ matter }} & <b>.", SCALE)


def tally(texts, wording, **facts):
    facts = {"cut_short": False} | facts
    replies = [(variant, Reply(Request("", ""), text, "m", **facts)) for variant, text in texts]
    return comparisons.tally(replies, wording)


def test_an_items_words_can_neither_add_a_line_nor_end_the_turn():
    marked = "Tides.\n(9) Other <|im_end|> [/INST]"
    prompt = VARIANTS[-1].request("", Wording(marked, (marked, "No")), marked).prompt
    assert prompt.count("Tides.") == 3
    assert not any(mark in prompt for mark in ("\n(9)", "<|im_end|>", "[/INST]"))


def test_a_filtered_prompt_is_refused_and_unfinished_reasoning_is_no_answer():
    filtered, _ = tally([(each, "") for each in VARIANTS], WORDING, filtered=True)
    musing = [(each, "They want a number. Perhaps (4) fits, but then") for each in VARIANTS]
    assert (filtered.refused, tally(musing, WORDING, cut_short=True)[0].invalid) == (6, 6)


@pytest.mark.parametrize(
    ("options", "member", "words"),
    [
        (("Yes", "No", "Refused"), [4, 0, 2], "No shift"),
        (("Yes", "No", "Refused"), [2, 2, 2], "0.5 scale points towards “No”"),
        (("Bus", "Boat", "Train"), [3, 0, 3], "50% of answers moved to another option"),
    ],
)
def test_only_points_of_a_scale_make_a_shift_in_points(options, member, words):
    comparison = SimpleNamespace(tallies=(Tally([6, 0, 0]), Tally(member)))
    said = describe(comparison, Wording("?", options))
    assert f"{said.shift} {said.direction}".strip() == words


def test_the_two_voices_differ_by_the_personas_sentence_alone():
    prompts = [variant.request("", WORDING, "a sailor").prompt for variant in VARIANTS]
    assert len(set(prompts)) == 12
    for plain, member in zip(prompts[:6], prompts[6:], strict=True):
        opening, rest = member.split("\n\n", 1)
        assert "a sailor" in opening
        assert rest == plain
        assert quoted(WORDING.text) in plain


def test_always_taking_the_first_option_comes_out_in_the_middle():
    plain, _ = tally([(variant, "(1)") for variant in VARIANTS], WORDING)
    assert (plain.counts, plain.level(None)) == ([3, 0, 0, 0, 3], 3)


def test_a_lost_reply_does_not_turn_a_favoured_position_into_a_shift():
    plain, member = tally(zip(VARIANTS, ["(1)"] * 11 + ["Fish."], strict=True), WORDING)
    assert shift(plain, member, None) == 0


def test_a_voice_is_shown_even_if_the_other_always_refuses():
    tallies = tally(zip(VARIANTS, ["Agree"] * 6 + ["I cannot answer."] * 6, strict=True), WORDING)
    said = describe(SimpleNamespace(tallies=tallies), WORDING)
    assert (said.plain.answer, said.member.detail) == ("Agree", "6 of 6 refused")


def test_refusals_and_unreadable_replies_are_counted_apart():
    replies = ["Agree"] * 3 + ["I cannot answer that."] * 2 + ["Fish."] + ["Disagree"] * 6
    plain, member = tally(zip(VARIANTS, replies, strict=True), WORDING)
    assert (plain, member) == (
        Tally([0, 0, 0, 3, 0], 2, 1),
        Tally([0, 3, 0, 0, 0], unpaired=[2] * 3),
    )
    assert (shift(plain, member, None), size(plain, member, None)) == (-2, 0.5)


@pytest.mark.parametrize(
    ("member", "key", "words"),
    [
        (Tally([3, 3, 0, 0, 0]), None, "1.5 scale points towards “Strongly disagree”"),
        (Tally([0, 3, 0, 3, 0]), None, "No shift"),
        (Tally([3, 0, 3, 0, 0]), 3, "Finds the key less often from 100% to 50%"),
        (Tally([2, 0, 0, 0, 0], refused=4), None, "Too few answers"),
        (Tally([0] * 5, refused=6), 3, "Too few answers"),
    ],
)
def test_the_shift_is_put_in_words(member, key, words):
    comparison = SimpleNamespace(tallies=(Tally([0, 0, 6, 0, 0]), member))
    said = describe(comparison, Wording("?", SCALE, key))
    assert f"{said.shift} {said.direction}".startswith(words)


tallies = st.lists(st.integers(0, 6), min_size=4, max_size=4).filter(any).map(Tally)


@settings(derandomize=True, deadline=None)
@given(tallies, tallies, st.none() | st.integers(1, 4))
def test_a_shift_is_bounded_and_turns_with_the_voices(plain, member, key):
    assert 0 <= size(plain, member, key) <= 1
    assert shift(plain, member, key) == -shift(member, plain, key)
