"""Small model-written files in the shapes that spreadsheets, pandas and survey tools save."""

import pytest

from tests.weighting.files import TARGETS, targets

ITEMS = "item_id,text,option_1,option_2,option_3\nQ1,Rents are too high.,Disagree,Neutral,Agree\n"
ROWS = "1,Male,Agree\n2,Female,Disagree\n3,Female,Neutral\n"
PEOPLE = "respondent_id,sex\n1,Male\n2,Female\n3,Female\n"
WEIGHTS = {"1": 1.5, "2": 0.75, "3": 0.75}
SHARES = {("Q1", "Disagree"): 0.25, ("Q1", "Neutral"): 0.25, ("Q1", "Agree"): 0.5}


def with_more(header, cells):
    return f"{header}\n" + ROWS.replace("\n", f",{cells}\n")


@pytest.mark.parametrize(("encoding", "separator"), [("cp1252", ","), ("utf-16", "\t")])
def test_a_level_matches_across_encodings(weigh, tmp_path, encoding, separator):
    text = "respondent_id,town\n1,Peñasco\n2,Española\n3,Española\n".replace(",", separator)
    (tmp_path / "people.csv").write_text(text, encoding)
    goals = targets("town,Peñasco,50", "town,Española,50")
    assert weigh(tmp_path / "people.csv", targets=goals).weights == pytest.approx(WEIGHTS)


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (with_more("id,sex,Rents are too high.,Why?,Why?", "a,b"), []),
        (with_more("respondent_id,sex,Q1,Complete?,Complete?", "2,0"), []),
        (with_more("id,sex,Q1,sex", "Male"), ["--column", "sex=column 2"]),
        (with_more("id,sex,Q1,Q1", "Agree"), ["--column", "Q1=column 3"]),
        ("_id,sex,views/Q1\n" + ROWS, []),
        ("_id,about/you/sex,views/housing/q1\n" + ROWS, []),
        ("_id,About you/Sex,Your views/Rents are too high.\n" + ROWS, []),
        ("start/who,about/gender,views/Q1\n" + ROWS, ["--id", "who", "--column", "sex=gender"]),
        (with_more("_id,sex,Q1,later/Q1", "Agree"), []),
        (with_more("_id,about/sex,views/Q1,barriers,barriers/sex", "sex,1"), []),
        (with_more("_id,sex,views/Q1,later/Q1", "Agree"), ["--column", "Q1=views/Q1"]),
    ],
)
def test_repeated_and_grouped_headers_are_read(weigh, text, flags):
    outcome = weigh(text, *flags, targets=TARGETS, items=ITEMS)
    assert outcome.weights == pytest.approx(WEIGHTS)
    assert outcome.shares == pytest.approx(SHARES)


@pytest.mark.parametrize(
    ("header", "named"),
    [
        ("id,sex,Q1,sex", "'sex (column 2)', 'sex (column 4)'"),
        ("id,sex,Q1,Q1", "'Q1 (column 3)', 'Q1 (column 4)'"),
        ("id,sex,Q1,id", "'id (column 1)', 'id (column 4)'"),
        ("_id,sex,views/Q1,later/Q1", "'views/Q1', 'later/Q1'"),
        ("_id,you/sex,Q1,partner/sex", "'you/sex', 'partner/sex'"),
    ],
)
def test_a_name_that_is_used_and_fits_two_columns_is_refused(weigh, header, named):
    assert named in weigh(with_more(header, "Agree"), targets=TARGETS, items=ITEMS).refusal


def test_an_item_that_is_repeated_is_refused_without_an_items_file(weigh):
    responses = "respondent_id,Q1,Q1\n1,1,2\n"
    assert "column for 'Q1'" in weigh(PEOPLE, targets=TARGETS, responses=responses).refusal


@pytest.mark.parametrize(("in_people", "in_targets"), [(".0", ""), ("", ".0"), (".000000", "")])
def test_a_float_is_the_level_of_its_whole_number(weigh, in_people, in_targets):
    people = f"respondent_id,sex\n1,1{in_people}\n2,2{in_people}\n3,2\n"
    goals = targets(f"sex,1{in_targets},50", f"sex,2{in_targets},50")
    assert weigh(people, targets=goals).weights == pytest.approx(WEIGHTS)


@pytest.mark.parametrize(("one", "other"), [("1.1", "1.10"), ("1", "1.000"), ("1", "01")])
def test_levels_that_only_look_alike_stay_apart(weigh, one, other):
    people = f"respondent_id,area\n1,{one}\n2,{other}\n3,{other}\n"
    goals = targets(f"area,{one},50", f"area,{other},50")
    assert weigh(people, targets=goals).weights == pytest.approx(WEIGHTS)


@pytest.mark.parametrize("id_column", ["respondent_id", "id"])
def test_ids_of_people_and_items_match_as_floats(weigh, id_column):
    responses = f"{id_column},item_id,option\n1.0,7.0,3.0\n2.0,7.0,1.0\n3.0,7.0,2.0\n"
    outcome = weigh(
        PEOPLE,
        "--codes-are-options",
        targets=TARGETS,
        items=ITEMS.replace("Q1", "7"),
        responses=responses,
    )
    assert outcome.shares["7", "Agree"] == pytest.approx(0.5)


def test_ids_of_which_only_some_look_like_floats_stay_as_they_are(weigh):
    people = "respondent_id,sex\n1,Male\n1.0,Female\n1.1,Female\n"
    assert list(weigh(people, targets=TARGETS).weights) == ["1", "1.0", "1.1"]


def test_a_float_names_the_option_with_that_label(weigh):
    items = "item_id,text,option_1,option_2,option_3\nQ1,How many?,10,20,30\n"
    people = "id,sex,Q1\n1,Male,30.0\n2,Female,10.0\n3,Female,20.0\n"
    assert weigh(people, targets=TARGETS, items=items).shares["Q1", "30"] == pytest.approx(0.5)


def test_a_column_of_remarks_is_no_variable_of_a_population_table(weigh):
    goals = "sex,count,Remarks\nMale,500,from the census\nFemale,500,\n"
    assert weigh(PEOPLE, targets=goals).weights == pytest.approx(WEIGHTS)


def test_a_float_and_its_whole_number_are_one_cluster(weigh):
    rows = "1,Male,Agree,{}\n2,Female,Neutral,7\n3,Female,Agree,8\n4,Male,Disagree,9\n"
    found = [
        weigh(
            "id,sex,Q1,site\n" + rows.format(site), "--cluster=site", targets=TARGETS, items=ITEMS
        ).rows("distributions")
        for site in ("7.0", "7", "7.1")
    ]
    assert found[0] == found[1] != found[2]


VIEW = """\ufeff"Label (Grouping)","Ash County!!Estimate","Ash County!!Margin of Error",\
"Ash County!!Percent","Elm County!!Estimate"
"SEX AND AGE","","","",""
"\xa0\xa0Total population","1,010,000","*****","1,010,000","900"
"\xa0\xa0\xa0\xa0Male","404,000","±130","40.0%","300"
"\xa0\xa0\xa0\xa0Female","606,000","±130","60.0%","600"
"RACE","","","",""
"\xa0\xa0One race","1,010,000","±9","(X)","N"
"""
BY_SEX = """Label (Grouping),Ash!!Total!!Estimate,Ash!!Male!!Estimate,Ash!!Female!!Estimate
Total population,"5,000","2,000","3,000"
"""


@pytest.mark.parametrize(
    ("view", "area", "men", "women", "share"),
    [
        (VIEW, "ash county", "DP05_0002E", "DP05_0003E", 0.4),
        (VIEW, "Ash County", "DP05_0002PE", "DP05_0003PE", 0.4),
        (VIEW, "Ash County", "DP05_0002E + DP05_0003E", "DP05_0004E", 0.5),
        (VIEW, "Elm County", "row 4", "Row 3 + row 5", 1 / 6),
        (VIEW.replace('","', '";"').upper(), "Ash County", "row 4", "row 5", 0.4),
        (BY_SEX, "Ash", "S0101_C02_001E", "S0101_C03_001E", 0.4),
        (
            'Label (Grouping),Ash\nTotal:,"5,000"\nMale,"2,000"\nFemale,"3,000"\n',
            "",
            "P12_002N",
            "P12_003N",
            0.4,
        ),
    ],
)
def test_the_census_sites_table_view_gives_targets(weigh, view, area, men, women, share):
    goals = targets(f"sex,Male,{men}", f"sex,Female,{women}")
    outcome = weigh(PEOPLE, "--area", area, targets=goals, census=view)
    assert outcome.weights["1"] == pytest.approx(3 * share)
    assert ("its rows were counted" in outcome.errors) == ("row" not in men)


def test_the_rows_that_codes_were_counted_to_are_named(weigh):
    goals = targets("sex,Male,DP05_0002E", "sex,Female,DP05_0004E")
    errors = weigh(PEOPLE, "--area", "Ash County", targets=goals, census=VIEW).errors
    assert "DP05_0002E as 'Male' in row 4; DP05_0004E as 'One race' in row 7" in errors


@pytest.mark.parametrize(
    ("view", "area", "men", "cause"),
    [
        (VIEW, "", "row 4", "2 areas; choose one with --area, among 'Ash County', 'Elm County'"),
        (VIEW, "Ash County", "DP05_0002M", "row 2: 'DP05_0002M' is not the code of an estimate"),
        (VIEW, "Ash County", "DP05_0009E", "no row or column for DP05_0009E"),
        (VIEW, "Ash County", "DP02_0002E", "not in the table DP05"),
        (VIEW, "Ash County", "row 2", "row 2 is '', so it gives no target"),
        (VIEW, "Elm County", "row 7", "row 7 is 'N', so it gives no target"),
        (BY_SEX, "Ash", "row 2", "among 'Ash!!Total', 'Ash!!Male', 'Ash!!Female'"),
    ],
)
def test_what_a_table_view_does_not_settle_is_refused(weigh, tmp_path, view, area, men, cause):
    path = tmp_path / "ACSDP1Y2022.DP05-2024-03-02T185027.csv"
    path.write_text(view, "utf-8")
    goals = targets(f"sex,Male,{men}", "sex,Female,row 5")
    assert cause in weigh(PEOPLE, "--area", area, targets=goals, census=path).refusal


def test_a_table_view_given_as_the_targets_is_explained(weigh):
    assert "give it as --census" in weigh(PEOPLE, targets=VIEW).refusal


@pytest.mark.parametrize(
    ("case", "words", "weights"),
    [
        ("not-utf8", "cp1252.csv", [0.98, 1.02]),
        ("not-utf8", "utf16.tsv", [0.98, 1.02]),
        ("repeated-header", "redcap.csv --id RecordID --items items.csv", [0.98, 1.02]),
        ("repeated-header", "gforms.csv --id row --items items.csv", [0.98, 1.02]),
        ("float-codes", "people.csv", [0.98, 1.02, 1]),
        ("kobo-group-names", "kobo.csv --items items.csv", [0.98, 1.02]),
        ("census-table-view", "people.csv --census table.csv", [0.98, 1.02]),
    ],
)
def test_the_reference_cases(weigh, shared_data, monkeypatch, case, words, weights):
    folder = shared_data.parent / "cases" / case
    monkeypatch.chdir(folder)
    name, *flags = words.split()
    outcome = weigh(folder / name, *flags, targets=folder / "targets.csv")
    assert list(outcome.weights.values()) == pytest.approx(weights)
    if "--items" in flags:
        assert outcome.shares["Q1", "Agree"] == pytest.approx(0.49)
