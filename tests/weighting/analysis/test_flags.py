"""One simulated wave, in which each flag has an item that earns it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from items.scales import option_scale
from items.wording import Wording
from weighting.analysis.flags import reasons_for
from weighting.analysis.measures import Sample, measure, polarisation

PEOPLE = 800
VALUE = Wording("", tuple("abcde"))
KNOWLEDGE = Wording("", tuple("abcd"), answer=1, difficulty="medium")


def wave():
    rng = np.random.default_rng(0)
    ability, is_young = rng.normal(size=PEOPLE), rng.random(PEOPLE) < 0.4

    def knowing(logit, wrong=(2, 3, 4)):
        right = rng.logistic(size=PEOPLE) < logit
        return {"option": np.where(right, 1, rng.choice(wrong, PEOPLE))}

    def valuing(options=(2, 3, 4, 4, 5), understood=("clearly",)):
        option = rng.choice(options, PEOPLE)
        return {"option": option, "comprehension": rng.choice(understood, PEOPLE)}

    items = {
        **{f"sound {n}": (KNOWLEDGE, knowing(ability + 0.4)) for n in range(25)},
        "key": (replace(KNOWLEDGE, answer=2, difficulty=""), knowing(ability)),
        "dif": (KNOWLEDGE, knowing(ability + 1 - 1.5 * is_young)),
        "discrimination": (KNOWLEDGE, knowing(0.4)),
        "difficulty": (KNOWLEDGE, knowing(ability + 2.5)),
        "distractor": (KNOWLEDGE, knowing(ability + 0.4, wrong=(2, 3))),
        "sound value": (VALUE, valuing()),
        "unclear": (VALUE, valuing(understood=("clearly", "roughly"))),
        "skipped": (VALUE, valuing((0, 3, 4, 4))),
        "polarised": (VALUE, valuing((1, 5))),
        "sound dilemma": (
            replace(VALUE, options=("Stay", "Go"), details={"pole": "2"}),
            valuing((1, 2)),
        ),
    }
    asked = pd.concat(
        pd.DataFrame({"person": range(PEOPLE), "item": place, "comprehension": "", **said})
        for place, (_, said) in enumerate(items.values())
    )
    strata = pd.DataFrame({"age": np.where(is_young, "young", "old")})
    sample = Sample(strata, np.ones(PEOPLE), asked.assign(skipped=asked["option"] == 0))
    return sample, {name: wording for name, (wording, _) in items.items()}


def reasons(sample, wordings):
    evidence = measure(sample, list(wordings.values())).evidence
    found = map(reasons_for, evidence.values(), wordings.values())
    return {name: why for name, why in zip(wordings, found, strict=True) if why}


def test_each_fault_raises_its_flag_and_sound_items_none():
    found = reasons(*wave())
    assert {name: list(why) for name, why in found.items()} == {
        "key": ["key", "discrimination"],
        **{name: [name] for name in ("dif", "discrimination", "difficulty", "distractor")},
        **{name: [name] for name in ("unclear", "skipped", "polarised")},
    }
    assert "harder for “young” than for “old” (age, ETS class C)" in found["dif"]["dif"][0]
    assert "option 1 know more than those who chose the key" in found["key"]["key"][1]


def test_no_flag_rests_on_fewer_than_thirty_people():
    sample, wordings = wave()
    assert reasons(replace(sample, asked=sample.asked.query("person < 29")), wordings) == {}


def test_shares_are_weighted_each_among_those_to_whom_it_applies():
    asked = pd.DataFrame(
        {
            "person": range(4),
            "item": 0,
            "option": [1, 5, 0, 0],
            "skipped": [False, False, True, False],
            "comprehension": ["clearly", "", "", "cannot"],
        }
    )
    sample = Sample(pd.DataFrame(index=range(4)), np.array([1, 3, 2, 4.0]), asked)
    evidence = measure(sample, [VALUE]).evidence[0]
    assert (evidence["asked"], evidence["rated"], evidence["answers"]) == (4, 2, 2)
    assert evidence["skipped"]["value"] == 0.2
    assert evidence["comprehension"]["cannot"]["value"] == 0.8
    assert evidence["polarisation"] == 0.5


def test_a_scale_without_a_midpoint_is_split_in_halves():
    assert polarisation(
        np.array([0.1, 0.2, 0.3, 0.4]), option_scale(Wording("", tuple("abcd")))
    ) == pytest.approx(0.6)
