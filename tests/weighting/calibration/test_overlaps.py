"""Margins that overlap are weighed, with a note, where only rounding parts their targets."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from tabular.errors import InputError
from weighting import weigh

PEOPLE = pd.DataFrame(
    product("NSW", ("young", "old"), ("man", "woman")), columns=["r", "age", "sex"]
)
PEOPLE["respondent_id"] = PEOPLE.index
NESTED = PEOPLE.assign(half=PEOPLE["r"].map({"N": "north", "S": "rest", "W": "rest"}))


@pytest.mark.parametrize(("total", "digits"), [(100, 0), (100, 1), (1, 3), (41_234_567, -3)])
@pytest.mark.parametrize(
    "margins", ["r:age,r:sex", "r:age,r:sex,age:sex", "r:age,age", "r:age:sex,r:sex", "r,half"]
)
def test_rounded_margins_of_one_population_are_always_weighed(margins, total, digits):
    for seed in range(3):
        cells = pd.Series(np.random.default_rng(seed).dirichlet(np.full(len(PEOPLE), 8)))
        exact = {
            name: cells.groupby([NESTED[part] for part in name.split(":")]).sum()
            for name in margins.split(",")
        }
        run = weigh(NESTED, {name: (own * total).round(digits) for name, own in exact.items()})
        weights = run.weights["weight"] / len(PEOPLE)
        for name, own in exact.items():
            found = weights.groupby([NESTED[part] for part in name.split(":")]).sum()
            assert found.to_numpy() == pytest.approx(own.to_numpy(), abs=3 * 10.0**-digits / total)


def overlapping(north_men, south_men):
    cells = PEOPLE[PEOPLE["r"] != "W"]
    by_age = {"N:young": 20.2, "N:old": 20.2, "S:young": 29.8, "S:old": 29.8}
    by_sex = {"N:man": north_men, "N:woman": 30.2, "S:man": south_men, "S:woman": 19.9}
    return weigh(cells, {"r:age": by_age, "r:sex": by_sex})


def test_the_note_says_which_targets_moved_and_how_far():
    run = overlapping(10.1, 39.8)
    assert "those of 'r:age', 'r:sex' were moved by up to 0.025 points" in run.warnings[0]
    assert run.margins["weighted"][:2].sum() == pytest.approx(0.4035)
    assert run.margins["weighted"].tolist() == pytest.approx(run.margins["target"].tolist())


def test_a_gap_that_rounding_cannot_explain_is_still_refused():
    with pytest.raises(InputError, match="contradict each other"):
        overlapping(9.7, 40.2)


def test_a_margin_that_a_joint_one_implies_within_rounding_is_dropped():
    joint = {"young:man": 20.1, "young:woman": 20.3, "old:man": 29.7, "old:woman": 29.9}
    run = weigh(PEOPLE, {"age:sex": joint, "age": {"young": 40.3, "old": 59.7}})
    assert run.summary["margins"] == ["age:sex"]
    assert "age:sex implies it, to within rounding (0.1 points)" in run.warnings[0]
    with pytest.raises(InputError, match="contradict each other"):
        weigh(PEOPLE, {"age:sex": joint, "age": {"young": 40.1, "old": 59.9}})
