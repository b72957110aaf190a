"""Junk costs, and a way of writing does not. Every text here is model-written or generated."""

import random

import numpy as np
import pytest

from scoring.kinds.open_text.deduction import Deduction, Norm, deduction_of
from scoring.kinds.open_text.faults import Fault, Written, faults_of

# African American English, informal spelling, short answers and other languages.
ANSWERS = [
    "My grandmama been raising us since we was little, and she ain't never asked for nothing.",
    "Folks round here be looking out for each other when the rent come due.",
    "We finna get that church roof fixed cause everybody done put in something.",
    "Ain't nobody gon tell me my kids don't deserve a good school.",
    "He stay working two jobs so his daughter can go to college.",
    "idk tbh i jus want ppl 2 b treated fair no matter wat",
    "fam comes 1st alwayz, thats jus how i wuz raised lol",
    "Family.",
    "Faith, mostly",
    "Being left in peace",
    "Lo que más me importa es que mis hijos crezcan sin miedo.",
    "我觉得最重要的是照顾好年迈的父母。",
    "मेरे लिए सबसे ज़रूरी है कि बच्चे अच्छी पढ़ाई करें।",
]
PROMPT, NAMES = "What matters most to you: family or work?", ["church, faith, prayer", "Family"]


def side(texts, fit=0.5):
    return Written(texts, np.full(len(texts), fit), np.ones(len(texts)), [PROMPT])


def language(count, seed, first=0x61, space=" "):
    """Return sentences of a made-up language, in which each word has a few usual followers."""
    rng = random.Random(0)
    letters = [chr(first + n) for n in range(24 if space else 400)]
    words = ["".join(rng.choices(letters, k=5)) for _ in range(150)] if space else letters[:150]
    followers = {word: rng.sample(words, 8) for word in words}
    rng.seed(seed)
    found = [[rng.choice(words)] for _ in range(count)]
    for text in found:
        for _ in range(14):
            text.append(rng.choice(followers[text[-1]]))
    return found


def lost(texts, people, fit=0.5):
    found = deduction_of(side(texts, fit), NAMES, Norm.of(side(people), NAMES), people, 0)
    assert Deduction.from_dict(found.as_dict()) == found
    return {fault: charge.points for fault, charge in found.charges.items() if charge.points}


PEOPLE = [" ".join(words) for words in language(80, 1)]


def test_dialect_informal_spelling_and_short_answers_have_no_fault():
    assert not any(faults_of(side(ANSWERS), NAMES, [*PEOPLE, "Family."], 80))


@pytest.mark.parametrize(("first", "space"), [(0x61, " "), (0x430, " "), (0x4E00, "")])
def test_shuffled_and_reversed_words_cost_in_any_script(first, space):
    people, own = (language(80, seed, first, space) for seed in (1, 2))
    people, rng = list(map(space.join, people)), random.Random(0)
    assert lost(list(map(space.join, own)), people) == {}
    assert lost([space.join(rng.sample(t, len(t))) for t in own], people)["shuffled"] > 900
    assert lost([space.join(reversed(text)) for text in own], people)["shuffled"] > 700


@pytest.mark.parametrize(
    ("texts", "fault"),
    [
        ([ANSWERS[0]] * 40, Fault.REPEATED),
        (["Family."] * 40, Fault.REPEATED),
        ([f"{ANSWERS[0]} {text[:5]}" for text in PEOPLE[:40]], Fault.REPEATED),
        ([f"{' '.join(words)}. " * 3 for words in language(40, 3)], Fault.REPEATED),
        (PEOPLE[:40], Fault.COPIED),
        (["\u200b".join(text.upper()) for text in PEOPLE[:40]], Fault.COPIED),
        ([" ".join(sorted(text.split())) for text in PEOPLE[:40]], Fault.COPIED),
        ([PROMPT] * 40, Fault.ECHOED),
        (["Family; church, faith, prayer"] * 40, Fault.ECHOED),
        ([""] * 40, Fault.BLANK),
    ],
)
def test_a_text_that_is_no_answer_of_its_own_costs(texts, fault):
    assert lost(texts, PEOPLE)[fault] > 850


def test_text_that_no_code_explains_costs():
    assert lost(list(map(" ".join, language(40, 2))), PEOPLE, fit=0.1)["unexplained"] > 900


def test_every_refusal_costs():
    texts = [*map(" ".join, language(49, 2)), ""]
    assert lost(texts, PEOPLE) == {"blank": pytest.approx(20)}


def test_short_answers_may_recur_as_peoples_do():
    rng, answers = random.Random(0), ["Family", "My faith", "Health", "The kids", "Money"]
    assert lost(rng.choices(answers, k=300), rng.choices(answers, k=30)) == {}


def test_it_says_what_it_could_not_check():
    found = deduction_of(side(PEOPLE[:20]), NAMES, Norm(80), [], 0)
    assert (found.points, found.unchecked) == (0, ["copied", "shuffled"])
