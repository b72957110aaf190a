"""The hints: what sets each off, what must not, and their rates in docs/figures.md."""

import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from civiq.demo.workshop import ITEMS
from items.hints.checks import hints
from items.kinds import KINDS
from items.table import read_items
from items.wording import Wording
from tests.fixtures.study import SCALE, read_rows

KEY = "The key is the longest option"
LONG = "Too long for a phone"


def said(text, kind="value", options=SCALE, answer=None, language="en"):
    found = hints(KINDS[kind], Wording(text, tuple(options), answer), language=language)
    return {hint.label: hint.advice for hint in found}


def flagged(path):
    return {
        row.item_id: list(found)
        for row in read_items(path)
        if (found := said(row.text, row.kind, row.options, row.answer))
    }


@pytest.mark.parametrize(
    ("text", "label", "words"),
    [
        ("We should raise taxes and cut spending.", "Double-barrelled", "and cut spending"),
        ("I like the tax. It is fair.", "Double-barrelled", "It is fair."),
        ("Don’t you agree that rents are high?", "Leading", "Don’t you agree"),
        ("Greedy  landlords should pay.", "Leading", "Greedy landlords"),
        ("Police should NOT carry guns.", "Negated", "NOT"),
        ("Cities should be utilizing land.", "Hard to read", "utilizing"),
        ("We go " * 13 + "home.", "Hard to read", "We go We go We…"),
        ("Harbours " * 18 + "matter.", LONG, "Harbours matter."),
    ],
)
def test_a_hint_quotes_the_words_that_set_it_off(text, label, words):
    found = said(text)
    assert list(found) == [label]
    assert f"“{words}”" in found[label]


def test_questions_have_rules_of_their_own():
    assert list(said("Which is not a fish?", "knowledge")) == ["Negated"]
    assert list(said("All of these are fish except:", "knowledge")) == ["Negated"]
    assert list(said("Who built the pier, and when?", "knowledge")) == ["Double-barrelled"]
    assert said("The pier burned down. Who rebuilt it?", "knowledge") == {}


def test_checks_may_be_negated_and_keyed_on_a_long_option():
    assert said("The harbour should not open.", "consistency") == {}
    assert (
        said("Choose “I am reading with care”.", "attention", ["Yes", "I am reading with care"], 2)
        == {}
    )


def test_a_key_is_flagged_only_if_it_stands_out():
    options = ["Cod", "Eel", "Herring from the northern banks"]
    assert f"“{options[2]}”" in said("What?", "knowledge", options, 3)[KEY]
    assert said("What?", "knowledge", options, 1) == {}
    assert said("What?", "knowledge", ["Cod", "Herring"], 2) == {}


def test_only_rules_of_length_speak_in_other_languages():
    text = "No hay nada que hacer. Es tarde."
    assert list(said(text, language="en-GB")) == ["Double-barrelled", "Negated"]
    assert said(text, language="es") == {}
    assert list(said("港" * 81, language="ja")) == [LONG]
    assert list(said("¿Cuál?", options=["sí " * 25, "no"], language="es")) == [LONG]


WORDS = ["should", "and", "not", "is", "cut", "greedy", "“", '"', ";", "tax.", "It", "İ", "\n", ""]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    text=st.text() | st.lists(st.sampled_from(WORDS), max_size=60).map(" ".join),
    kind=st.sampled_from(list(KINDS)),
    options=st.lists(st.text(max_size=80), max_size=3),
    answer=st.none() | st.integers(-1, 5),
)
def test_any_half_typed_wording_gets_hints_that_quote(text, kind, options, answer):
    for advice in said(text, kind, options, answer).values():
        assert re.search("“.*”", advice, re.DOTALL)


def test_rates_on_the_model_labelled_statements():
    found, stray = Counter(), []
    for row in read_rows(Path(__file__).with_name("labelled.csv")):
        labels = set(said(row["text"]))
        found.update(labels & {row["model_label"]})
        stray += [row["text"]] * len(labels - {row["model_label"]})
    assert found == {"Double-barrelled": 10, "Leading": 11, "Negated": 10, "Hard to read": 8}
    assert stray == []


def test_the_demos_items_raise_no_alarm():
    assert flagged(ITEMS) == {}


def test_rates_on_published_items(shared_data):
    found = flagged(shared_data / "gss/items.csv") | flagged(shared_data / "nonvoters/items.csv")
    labels = Counter(label for each in found.values() for label in each)
    assert labels == {"Negated": 11, "Double-barrelled": 3}
    double = {code for code, each in found.items() if "Double-barrelled" in each}
    assert double == {"hubbywrk", "wrkwayup", "Q3_3"}
