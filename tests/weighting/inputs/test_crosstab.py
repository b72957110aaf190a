"""Population tables as targets, and margins summed from a joint one."""

import pytest

from tabular.errors import InputError
from tests.weighting.files import AGE_TARGETS, TARGETS, targets, weights_only
from weighting.run_options import Options

CELLS = "sex,age,Count\nMale,Young,100\nMale,Old,400\nfemale,young,300\nFemale,Old,200\n"
KEPT = targets("sex:age,Male:Young,keep", "sex:age,Male:Old,.5", "sex:age,Female:Old,.5")


@pytest.mark.parametrize("margins", [None, ["age:sex"]])
def test_a_population_table_is_one_joint_margin(tmp_path, margins):
    run = weights_only(tmp_path, Options(margins, method="poststratify"), targets=CELLS)
    assert run.weights == pytest.approx([0.8, 3.2] + [0.8] * 3 + [1.6 / 3] * 3)


def test_margins_summed_from_a_joint_one_equal_those_given_apart(tmp_path):
    summed = weights_only(tmp_path, Options(["sex", "Age"]), targets=CELLS)
    apart = weights_only(tmp_path, targets=TARGETS + AGE_TARGETS)
    assert summed.weights == pytest.approx(apart.weights)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CELLS + "Male,Total,500\n", "row 6: age 'Total' marks a row of totals"),
        (CELLS.replace("Male,Old", ",Old"), "row 3: sex is blank"),
        ("sex,count,share\nMale,1,.5\n", "'count', 'share': keep one"),
        ("var,level,target\nsex,Male,1\n", "no column 'variable'"),
        (KEPT, "marked keep, so it cannot be summed to sex"),
    ],
)
def test_a_table_that_cannot_be_summed_is_refused(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        weights_only(tmp_path, Options(["sex"]), targets=text)


def test_exact_ages_are_told_to_go_into_bands(tmp_path):
    people = "respondent_id,age\n" + "".join(f"{age},{age}\n" for age in range(20, 60))
    with pytest.raises(InputError, match=r"nor have 39 other numbers.*ranges such as 18\.\.29"):
        weights_only(tmp_path, respondents=people, targets="age,n\nYoung,400\nOld,600\n")
