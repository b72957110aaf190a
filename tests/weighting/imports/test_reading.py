import re

import pandas as pd
import pyreadstat
import pytest

from tests.weighting.files import TARGETS, targets

ITEMS = "item_id,text,option_1,option_2,option_3\nq1,Rents are too high.,Disagree,Neutral,Agree\n"
# The tool's code 1 is Agree. The man weighs 2, and each woman 2/3.
CODED = "id,sex,q1\n1,Male,1\n2,Female,3\n3,Female,3\n4,Female,2\n"
WORDS = (
    CODED.replace(",1\n", ",Agree\n").replace(",3\n", ",disagree\n").replace(",2\n", ",Neutral\n")
)
LABELS = "variable,code,label\nq1,1,agree\nq1,2,Neutral\nq1,3,Disagree\n"
SHARES = {("q1", "Disagree"): 1 / 3, ("q1", "Neutral"): 1 / 6, ("q1", "Agree"): 1 / 2}
LONG = "id,question,answer\n1,Q1,1\n2,q1,3\n3,q1,3.0\n4,q1,2\n"


@pytest.mark.parametrize(
    ("text", "flags", "files"),
    [
        (WORDS, [], {}),
        (WORDS.replace("q1", "How about these? [Rents are too high]"), [], {}),
        (
            WORDS.replace("q1", "x").replace("sex", "y"),
            ["--column=q1=x", "--column=sex=column 2"],
            {},
        ),
        (WORDS.replace("id,", "who,"), ["--id", "Who"], {}),
        (WORDS.replace("id,", "who,"), ["--id", "row"], {}),
        (CODED, [], {"value_labels": LABELS}),
        (CODED, [], {"value_labels": LABELS.replace("q1", "*")}),
        (CODED, [], {"value_labels": "variable,code,label\nq1,1,3\nq1,2,2\nq1,3,1\n"}),
        (CODED, ["--codes-are-options"], {"value_labels": LABELS}),
        (CODED.replace("id", "respondent_id"), [], {"value_labels": LABELS}),
        (
            CODED,
            ["--column=item_id=question", "--column=option=answer"],
            {"value_labels": LABELS, "responses": LONG},
        ),
    ],
)
def test_words_and_labelled_codes_give_the_same_shares(weigh, text, flags, files):
    assert weigh(text, *flags, targets=TARGETS, items=ITEMS, **files).shares == pytest.approx(
        SHARES
    )


@pytest.mark.parametrize(
    ("text", "flags", "labels", "words"),
    [
        (CODED, [], None, "nothing says which way they run"),
        (CODED, [], LABELS.replace("q1", "q7"), "nothing says which way they run"),
        (CODED, [], LABELS.replace("q1,2,Neutral\n", ""), "row 5: '2' has no label"),
        (CODED, [], LABELS.replace("Neutral", "So-so"), "'2', labelled 'So-so', names none"),
        (CODED, [], LABELS + "q1,1,Disagree\n", "row 5: '1' of 'q1' already has the label"),
        (CODED, [], LABELS + "a,1..5,x\na,5..,y\n", "'5..' of 'a' overlaps '1..5'"),
        (WORDS + "5,Male,-99\n", [], None, "row 6: '-99' names none.*--missing"),
        (WORDS + "1,Male,Agree\n", [], None, "row 6: id '1' is already in row 2.*--id"),
        (
            WORDS.replace("q1\n", "q1\n,Sex?,Rents?\n"),
            [],
            None,
            "row 2: id is blank.*--header-rows",
        ),
        (WORDS.replace("id,", "who,"), [], None, "no column 'respondent_id'.*--id"),
        (WORDS, ["--id", "who"], None, "no column 'who'"),
        (WORDS, ["--column", "q1=Q9"], None, "no column 'Q9'"),
        (WORDS, ["--column", "q1"], None, "such as age=Q3"),
    ],
)
def test_what_is_in_doubt_is_refused_with_what_is_needed(weigh, text, flags, labels, words):
    files = {"value_labels": labels} if labels else {}
    refusal = weigh(text, *flags, targets=TARGETS, items=ITEMS, **files).refusal
    assert re.search(words, refusal), refusal


def test_codes_are_option_numbers_when_confirmed_or_with_a_warning_in_civiqs_format(weigh):
    confirmed = weigh(CODED, "--codes-are-options", targets=TARGETS, items=ITEMS)
    assert confirmed.shares["q1", "Disagree"] == pytest.approx(1 / 2)
    assert "option numbers" not in confirmed.errors
    own = weigh(CODED.replace("id", "respondent_id"), targets=TARGETS, items=ITEMS)
    assert "for item 'q1' 1 is 'Disagree'" in own.errors


def test_a_column_with_one_items_name_and_anothers_wording_is_refused(weigh):
    text = "ResponseId,sex,q1\nResponse ID,Sex?,Buses are late.\nR_1,Male,Agree\n"
    items = ITEMS + "q2,Buses are late.,Disagree,Neutral,Agree\n"
    assert (
        "name of 'q1' but the wording of 'q2'" in weigh(text, targets=TARGETS, items=items).refusal
    )


@pytest.mark.parametrize(("ends", "is_read"), [("Disagree Agree", True), ("Agree Disagree", False)])
def test_a_scale_labelled_at_its_ends_is_read_only_if_it_runs_the_same_way(
    weigh, tmp_path, ends, is_read
):
    pyreadstat.write_sav(
        pd.DataFrame({"respondent_id": ["a", "b"], "sex": [1.0, 2], "q1": [1.0, 2]}),
        path := tmp_path / "ends.sav",
        variable_value_labels={
            "sex": {1: "male", 2: "female"},
            "q1": dict(zip([1, 4], ends.split(), strict=True)),
        },
    )
    items = "item_id,text,option_1,option_2,option_3,option_4\nq1,Tea?,Disagree,No,Yes,Agree\n"
    outcome = weigh(path, targets=TARGETS, items=items)
    assert outcome.shares["q1", "No"] == 0.5 if is_read else "'2' has no label" in outcome.refusal


def test_levels_and_ids_stay_text_and_match_across_case_and_spaces(weigh):
    text = "ResponseId,area\n007,NA\n7,none\nNA, NONE \nNone,007\n"
    goals = targets("area,NA,0.5", "area,None,0.25", "area,007,0.25")
    assert weigh(text, targets=goals).weights == pytest.approx(
        {"007": 2, "7": 0.5, "NA": 0.5, "None": 1}
    )


def test_ranges_band_a_number_and_missing_values_are_blank(weigh):
    text = "id,age,q1\n1,18,Agree\n2,39,-99\n3,40,Neutral\n4,-99,Agree\n"
    bands = "variable,code,label\nage,18..39,Young\nage,40..,Old\n"
    goals = targets("age,Young,0.5", "age,Old,0.5")
    outcome = weigh(text, "--missing", "-99", targets=goals, items=ITEMS, value_labels=bands)
    assert list(outcome.weights.values()) == pytest.approx([0.75, 0.75, 1.5, 1])
    assert outcome.rows("distributions")[0]["n"] == "3"


def test_qualtrics_trial_runs_and_records_are_neither_people_nor_items(weigh, tmp_path):
    text = "ResponseId,Status,Finished,sex,Q1\nR_1,0,1,Male,1\nR_2,0,1,Female,2\nR_3,1,1,Male,2\n"
    outcome = weigh(text, "--responses", tmp_path / "respondents.csv", targets=TARGETS)
    assert list(outcome.weights) == ["R_1", "R_2"]
    assert outcome.shares == {("Q1", "1"): 0.5, ("Q1", "2"): 0.5}


def test_the_preview_shows_each_column_and_writes_nothing(weigh):
    text = CODED.replace("\n", ",ann@example.org\n").replace("q1,ann@example.org", "q1,mail")
    outcome = weigh(text, "--preview", targets=TARGETS, items=ITEMS, value_labels=LABELS)
    lines = {" ".join(line.split()) for line in outcome.printed.splitlines()}
    assert lines > {"1 id -> id", "2 sex -> demographic sex", "3 Female -> Female"}
    assert lines > {"3 q1 -> item q1", "1 1 (agree) -> Agree", "4 mail -> ignored"}
    assert (outcome.code, outcome.folder.exists(), "ann@" in outcome.printed) == (0, False, False)


def test_the_preview_shows_what_cannot_be_read_and_fails(weigh):
    outcome = weigh(WORDS.replace("Male", "Man"), "--preview", targets=TARGETS, items=ITEMS)
    assert "Man -> NOT READ" in outcome.printed
    assert "sex 'Man' is none of its levels" in outcome.refusal
