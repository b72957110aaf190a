"""How respondents and targets become weights, and what is refused."""

import numpy as np
import pytest

from tabular.errors import InputError
from tests.weighting.files import (
    AGE_TARGETS,
    RESPONDENTS,
    TARGETS,
    WEIGHTS,
    targets,
    weights_only,
    with_column,
)
from weighting.pipeline import Options

JOINT = targets(
    "sex:age,Male:Young,0.2",
    "sex:age,Male:Old,0.3",
    "sex:age,Female:Young,0.2",
    "sex:age,Female:Old,0.3",
)
JOINT_WEIGHTS = [1.6, 2.4] + [1.6 / 3] * 3 + [0.8] * 3


@pytest.mark.parametrize(
    "rows",
    [
        ("sex,Male,0.5", "sex,Female,0.5"),
        ("sex,Male,50", "sex,Female,50"),
        ("sex,Male,50%", "sex,Female,50%"),
        ("sex,Male,49.95", "sex,Female,49.95"),
        ("sex,Male,16000000", "sex,Female,16000000", "sex,Total,32000000"),
        ("Sex, male ,4", "SEX,FEMALE,4"),
        ("sex,Male,0.5", "sex,Female,0.5", "sex,Other,keep", "sex,Unknown,0"),
    ],
)
def test_targets_may_be_shares_percentages_or_counts(tmp_path, rows):
    assert weights_only(tmp_path, targets=targets(*rows)).weights == pytest.approx(WEIGHTS)


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (("sex,Male,40", "sex,Female,40"), "sum to 80 and were read as counts"),
        (("sex,Male,47", "sex,Female,530", "age,Young,40", "age,Old,60"), "sex to 577"),
    ],
)
def test_counts_that_may_be_mistyped_percentages_get_a_warning(tmp_path, rows, words):
    assert words in weights_only(tmp_path, targets=targets(*rows)).warnings[0]


def test_margins_picks_among_the_targets(tmp_path):
    text = TARGETS + AGE_TARGETS + "region,South,0.3\n"
    assert weights_only(tmp_path, Options(["Sex"]), targets=text).weights == pytest.approx(WEIGHTS)


def test_a_base_weight_column_is_used_unasked(tmp_path):
    people = with_column(RESPONDENTS, "Base Weight", [30, 10, 5, 5, 5, 5, 5, 5])
    assert weights_only(tmp_path, respondents=people).weights[:3] == pytest.approx([3, 1, 2 / 3])


@pytest.mark.parametrize(
    ("level", "row"), [("", ""), ("Prefer not to say", ""), ("Nonbinary", "sex,Nonbinary,Keep\n")]
)
def test_blank_declined_and_kept_levels_keep_their_base_weighted_share(tmp_path, level, row):
    people = with_column(RESPONDENTS.replace("h,Female", f"h,{level}"), "base_weight", "11111113")
    weights = weights_only(tmp_path, respondents=people, targets=TARGETS + row).weights / 8
    assert [weights[:2].sum(), weights[2:7].sum(), weights[7]] == pytest.approx([0.35, 0.35, 0.3])


def test_a_joint_margin_drops_the_margins_it_implies_within_rounding(tmp_path):
    weighing = weights_only(tmp_path, targets=JOINT + "sex,Male,0.500004\nsex,Female,0.499996\n")
    assert weighing.weights == pytest.approx(JOINT_WEIGHTS)
    assert [margin.variable for margin in weighing.margins] == ["sex:age"]


def test_a_blank_in_any_part_of_a_joint_margin_leads_to_one_cell(tmp_path):
    people = RESPONDENTS + "i,,Old\nj,Male,\n"
    weighing = weights_only(tmp_path, respondents=people, targets=JOINT + AGE_TARGETS)
    assert weighing.weights == pytest.approx([*JOINT_WEIGHTS, 1, 1])
    assert weighing.margins[0].totals().tolist() == [1, 1, 3, 3, 2]


def test_variables_that_coincide_may_differ_by_rounding(tmp_path):
    people = with_column(RESPONDENTS, "title", ["Mr"] * 2 + ["Ms"] * 6)
    text = TARGETS + "title,Mr,0.500002\ntitle,Ms,0.499998\n"
    weights = weights_only(tmp_path, respondents=people, targets=text).weights
    np.testing.assert_allclose(weights, WEIGHTS, rtol=1e-5)


def test_excluded_rows_are_counted_and_never_read(tmp_path):
    people = RESPONDENTS + "a,?,?\nz,?,?\n"
    people = with_column(people, "excluded", ["", "FALSE", *[""] * 6, "duplicate", "speeding"])
    weighing = weights_only(tmp_path, respondents=people)
    assert weighing.weights == pytest.approx(WEIGHTS)
    assert weighing.respondents.exclusions == {"duplicate": 1, "speeding": 1}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (targets("sex,Male,0.4", "sex,Female,0.4"), "targets of sex sum to 0.8"),
        (targets("sex,Male,0.491", "sex,Female,0.501"), "targets of sex sum to 0.992"),
        (targets("sex,Male,40%", "sex,Female,40%"), "targets of sex sum to 0.8"),
        (targets("sex,Male,40", "sex,Female,40", "age,Young,40", "age,Old,60"), "sex sum to 80"),
        (targets("sex,Male,0", "sex,Female,0"), "targets of sex sum to 0,"),
        (targets("sex,Male,-1", "sex,Female,2"), "row 2: the target of sex 'Male' is '-1'"),
        (targets("sex,Male,", "sex,Female,1"), "row 2: the target of sex 'Male' is blank"),
        (targets("sex,Male,half", "sex,Female,1"), "row 2: target 'half'"),
        (targets("sex,Male,0", "sex,Female,1"), "sex 'Male' has a target of 0 but 2 respondents"),
        (targets("sex,Male,1", "sex,Female,1000000000000"), "sex 'Male' is so small"),
        (targets("sex,Female,1"), "row 2: sex 'Male' has no target"),
        (targets("sex,Male,.4", "sex,Female,.4", "sex,Other,.2"), "'Other' has a target of 20.0%"),
        (targets("region,South,1"), "no column 'region'.*--column"),
        (targets("age,Middle,1"), "row 2: age 'Young' has no target, nor has 'Old'.*--value-l"),
        (targets("sex,Male,DP05_0002E", "sex,Female,DP05_0003E"), "row 2: .*--census"),
        (targets(), "has no targets"),
        (TARGETS + "sex,male,0.5\n", "row 4: sex 'male' already has a target in row 2"),
        (TARGETS + ",Other,0.5\n", "row 4: variable is blank"),
        (JOINT + "sex,Male,0.4\nsex,Female,0.6\n", "sex and sex:age contradict.*40%.*50%"),
    ],
)
def test_impossible_targets_are_refused_with_their_cause(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        weights_only(tmp_path, targets=text)


@pytest.mark.parametrize("south", [0.3, 0.5])
def test_a_contradiction_names_its_two_variables_and_no_other(tmp_path, south):
    """All men and one woman live in the South, so it needs more than the men's half."""
    people = with_column(RESPONDENTS, "region", ["South"] * 3 + ["West"] * 5)
    text = TARGETS + AGE_TARGETS + f"region,South,{south}\nregion,West,{1 - south}\n"
    words = "of sex and region contradict.*everyone in sex 'Male'.*region 'South'"
    with pytest.raises(InputError, match=words):
        weights_only(tmp_path, respondents=people, targets=text)


@pytest.mark.parametrize(
    ("people", "words"),
    [
        (RESPONDENTS + "a,Male,Old\n", "row 10: respondent_id 'a' is already in row 2"),
        (RESPONDENTS + "Total,,\n", "row 10: this is a row of totals"),
        (RESPONDENTS + ",Male,Old\n", "row 10: respondent_id is blank"),
        (with_column(RESPONDENTS, "base_weight", [1, -2, *"111111"]), "row 3: base_weight is '-2'"),
        (
            with_column(RESPONDENTS, "base_weight", [1, "", *"111111"]),
            "row 3: base_weight is blank",
        ),
        (with_column(RESPONDENTS, "base_weight", "10111111"), "row 3: base_weight is '0'"),
        (with_column(RESPONDENTS, "simulated", ["maybe"] * 8), "row 2: simulated is 'maybe'"),
        (with_column(RESPONDENTS, "excluded", ["pilot"] * 8), "every respondent as excluded"),
    ],
)
def test_bad_respondents_are_refused_with_their_row(tmp_path, people, words):
    with pytest.raises(InputError, match=words):
        weights_only(tmp_path, respondents=people)


@pytest.mark.parametrize("options", [Options(margins=["wt"]), Options(base_weight="wt")])
def test_an_option_that_names_nothing_is_refused(tmp_path, options):
    with pytest.raises(InputError, match="'wt'"):
        weights_only(tmp_path, options)
