import csv
import io

import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabular.survey_tools import read_export

NAMES, QUESTIONS = "RecordedDate,ResponseId,Q1\n", "Datum,Antwort-ID,Tea?\n"
IMPORT_IDS = ",".join(f'"{{""ImportId"":""{name}""}}"' for name in ("date", "id", "QID1")) + "\n"
BODY = "2020,R_a,1\n2020,R_b,2\n"
OLD = "V1,V2,Q1,\nResponseID,ResponseSet,Tea?,\nR_a,Default,1,\nR_b,Default,2,\n"
MONKEY = "Respondent ID,Q1,Rate these,\n,Response,Tea,Milk\n11,1,a,b\n12,2,c,d\n"


def read(folder, text, **more):
    (path := folder / "export.csv").write_text(text)
    return read_export(path, **more)


@pytest.mark.parametrize(
    ("text", "tool", "header_rows"),
    [
        (NAMES + QUESTIONS + IMPORT_IDS + BODY, "Qualtrics", 3),
        ("A title\n" + NAMES + "\n" + QUESTIONS + ",,\n" + IMPORT_IDS + BODY, "Qualtrics", 3),
        (NAMES + QUESTIONS + BODY, "Qualtrics", 2),
        (NAMES + "Date,Response ID,Tea?\n" + BODY, "Qualtrics", 2),
        (NAMES + IMPORT_IDS + BODY, "Qualtrics", 2),
        (NAMES + BODY, "Qualtrics", 1),
        (NAMES + BODY.replace("R_a", "1").replace("R_b", "2"), "Qualtrics", 1),
        (f"{NAMES}{QUESTIONS}2020,R_a,1\n{NAMES}{QUESTIONS}2020,R_b,2\n", "Qualtrics", 2),
        (OLD, "Qualtrics", 2),
        (MONKEY, "SurveyMonkey", 2),
        ("id,submitdate,Q1\n1,2020,1\n2,,2\n", "LimeSurvey", 1),
        ("respondent_id,Q1\nRespondent ID,Tea?\n1,1\n2,2\n", "", 2),
        ("respondent_id,V1,Q1\nann,ID,1\nbob,ID,2\n", "", 1),
    ],
)
def test_header_rows_never_become_respondents_nor_the_reverse(tmp_path, text, tool, header_rows):
    export = read(tmp_path, text)
    assert (export.tool, export.header_rows) == (tool, header_rows)
    assert export.table.column("Q1").tolist() == ["1", "2"]
    assert export.table.column(export.id_column).is_unique


def test_rows_keep_their_numbers_and_columns_their_questions(tmp_path):
    export = read(tmp_path, NAMES + QUESTIONS + IMPORT_IDS + BODY)
    assert (export.table.frame.index.tolist(), export.questions["Q1"]) == ([4, 5], "Tea?")


def test_the_number_of_header_rows_can_be_given(tmp_path):
    export = read(tmp_path, "id,Q1\nWho?,Tea?\n1,1\n", header_rows=2)
    assert (export.table.column("id").tolist(), export.questions["Q1"]) == (["1"], "Tea?")


def test_the_parts_of_a_question_are_named_in_a_workbook_too(tmp_path):
    book = openpyxl.Workbook()
    for row in csv.reader(io.StringIO(MONKEY)):
        book.active.append([cell or None for cell in row])
    book.save(path := tmp_path / "export.xlsx")
    frame = read_export(path).table.frame
    assert frame["Rate these [Milk]"].tolist() == ["b", "d"]
    assert frame.equals(read(tmp_path, MONKEY).table.frame)


def test_a_tools_blank_and_repeated_names_are_told_apart(tmp_path):
    export = read(tmp_path, "Response ID,Date submitted,,Why?,Why?\n1,,a,b,c\n")
    assert list(export.table.frame)[2:] == ["column 3", "Why? (column 4)", "Why? (column 5)"]


def test_spss_keeps_its_codes_beside_the_labels_of_those_that_are_not_missing(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"id": [1.0, 2], "q": [2.0, 9]}),
        path := tmp_path / "export.sav",
        column_labels={"q": "Tea?"},
        variable_value_labels={"q": {1: "Yes", 2: "No", 9: "Refused"}},
        missing_ranges={"q": [9]},
    )
    export = read_export(path)
    assert export.table.column("q").tolist() == ["2", ""]
    assert (export.labels, export.questions) == ({"q": {"1": "Yes", "2": "No"}}, {"q": "Tea?"})


@settings(derandomize=True, database=None, max_examples=40, deadline=None)
@given(st.lists(st.from_regex(r"[0-9a-hNA_]{1,4}", fullmatch=True), min_size=1, max_size=4))
def test_a_plain_table_loses_no_row(tmp_path_factory, ids):
    text = "respondent_id,Q1\n" + "".join(f"{each},1\n" for each in ids)
    assert (
        read(tmp_path_factory.mktemp("plain"), text).table.column("respondent_id").tolist() == ids
    )


def test_a_name_matches_however_its_accents_are_composed(tmp_path):
    assert read(tmp_path, "id,re\u0301gion\n1,Nord\n").table.column("r\u00e9gion").tolist() == [
        "Nord"
    ]
