"""Files as the tools saved them."""

import pytest

from tests.fixtures.study import read_rows
from tests.weighting.files import TARGETS, targets

PEOPLE = "respondent_id,sex\na,Male\nb,Female\n"
FACTFINDER, DATA_CENSUS = "ACS_17_5YR_B01001B_with_ann.csv", "ACSDP1Y2021.DP05-Data.csv"


@pytest.fixture
def exports(shared_data):
    return shared_data / "exports"


@pytest.mark.parametrize("name", ["3_header_rows", "legacy_2_header_rows"])
def test_qualtrics(weigh, exports, name):
    path = exports / f"qualtrics_{name}.csv"
    items = "item_id,text,option_1,option_2\nchoice,This is a multiple choice question.,No,Yes\n"
    files = {"targets": targets("Finished,1,1"), "items": items}
    assert "which way they run" in weigh(path, **files).refusal
    outcome = weigh(path, "--codes-are-options", **files)
    assert outcome.weights == {"R_2YPOQ602ER1jkf1": 1}
    assert outcome.shares == {("choice", "No"): 0, ("choice", "Yes"): 1}


@pytest.mark.parametrize(("name", "count"), [("export", 7), ("export_646_columns", 3)])
def test_limesurvey(weigh, exports, name, count):
    path = exports / f"limesurvey_{name}.csv"
    goals = targets("language,en,keep", "language,nl-informal,keep")
    outcome = weigh(path, "--column", "language=Start language", targets=goals, responses=path)
    assert list(outcome.weights) == [row["Response ID"] for row in read_rows(path)]
    assert len(outcome.weights) == count
    assert "that nobody submitted" in outcome.errors
    assert not {"Last page", "Total time"} & {item for item, _ in outcome.shares}


def test_surveymonkey(weigh, exports):
    path = exports / "surveymonkey_2_header_rows.csv"
    scale = "Very unfavorably,Somewhat unfavorably,Neither favorably nor unfavorably (neutral)"
    items = "item_id,text," + ",".join(f"option_{n}" for n in range(1, 6))
    items += f"\nyoda,Yoda,{scale},Somewhat favorably,Very favorably\n"
    files = {"targets": targets("Gender,Male,keep", "Gender,Female,keep"), "items": items}
    outcome = weigh(path, "--missing", "Unfamiliar (N/A)", **files)
    assert len(outcome.weights) == 1186
    assert outcome.shares["yoda", "Very favorably"] == pytest.approx(605 / 816)


def test_spss_with_a_user_missing_code(weigh, exports):
    path, goals = exports / "spss_electric.sav", targets("FAMHXCVR,Yes,keep", "FAMHXCVR,No,keep")
    outcome = weigh(path, targets=goals, responses=path)
    days = [row for row in outcome.rows("distributions") if row["item_id"] == "DAYOFWK"]
    assert len(outcome.weights) == 240
    assert [days[0]["label"], days[-1]["label"], days[0]["n"]] == ["SUNDAY", "SATURDAY", "110"]


def test_spss_without_ids(weigh, exports):
    path = exports / "spss_labels_and_missings.sav"
    flags, files = ["--column", "sex=factor_s_coded_miss"], {"targets": TARGETS, "responses": path}
    assert "row to number the rows (--id)" in weigh(path, *flags, **files).refusal
    outcome = weigh(path, *flags, "--id", "row", **files)
    assert len(outcome.weights) == 5
    labels = [label for item, label in outcome.shares if item == "factor_n_coded_miss"]
    assert (len(labels), labels[0], labels[-1]) == (5, "strongly disagree", "strongly agree")


@pytest.mark.parametrize(
    ("name", "area", "men", "women", "share"),
    [
        (FACTFINDER, "Abilene, TX Metro Area", "HD01_VD02", "HD01_VD17", 8129 / 13529),
        (FACTFINDER, "310M300US10180", "HD01_VD03 + HD01_VD04", "HD01_VD18", 827 / 1310),
        (FACTFINDER, "Cañon City, CO Micro Area", "HD01_VD02", "HD01_VD17", 2110 / 2145),
        (DATA_CENSUS, "alabama", "DP05_0002E", "DP05_0003E", 2445896 / 5039877),
    ],
)
def test_census_tables_give_targets(weigh, exports, name, area, men, women, share):
    path = exports / name
    assert "is a Census table" in weigh(path, targets=TARGETS).refusal
    assert "give it as --census" in weigh(PEOPLE, targets=path).refusal
    goals = targets(f"sex,Male,{men}", f"sex,Female,{women}")
    assert "choose one with --area" in weigh(PEOPLE, targets=goals, census=path).refusal
    outcome = weigh(PEOPLE, "--area", area, targets=goals, census=path)
    assert outcome.weights["a"] == pytest.approx(2 * share)


def test_a_margin_of_error_is_no_target(weigh, exports):
    goals = targets("sex,Male,DP05_0002M", "sex,Female,DP05_0003E")
    outcome = weigh(PEOPLE, "--area", "Alabama", targets=goals, census=exports / DATA_CENSUS)
    assert "row 2: DP05_0002M is not an estimate" in outcome.refusal


def test_the_gss_source_codes_give_the_shares_of_its_tidy_files(weigh, shared_data):
    gss = shared_data / "gss"
    wide, files = gss / "wide.csv", {"targets": TARGETS, "items": gss / "items.csv"}
    assert "as in year,id" in weigh(wide, **files).refusal
    assert "which way they run" in weigh(wide, "--id", "year,id", **files).refusal
    flags = ["--id", "year,id", "--base-weight", "wtssall"]
    shares = weigh(wide, *flags, value_labels=gss / "wide_value_labels.csv", **files).shares
    flags = ["--base-weight", "source_weight", "--responses", gss / "responses.csv"]
    assert shares == pytest.approx(weigh(gss / "respondents.csv", *flags, **files).shares)
    assert len(shares) == 220
