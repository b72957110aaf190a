"""Sheets as authors type them: with formatted cells, and without ids or options."""

import openpyxl
import pandas as pd
import pytest

from civiq.cli import main
from items.bank.exchange import Imported, export_items, import_items
from items.kinds.base import SCALE
from items.table import read_items
from tabular.errors import InputError


@pytest.fixture
def typed(study, tmp_path):
    def import_text(text):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8")
        return import_items(study=study, path=tmp_path / "t.csv", by=None)

    return import_text


def test_options_arrive_as_displayed(study, shared_data):
    path = shared_data.parent / "cases" / "excel-as-displayed" / "items.xlsx"
    assert import_items(study=study, path=path, by=None).added == 50
    options = {option for item in study.items.all() for option in item.revision.options}
    assert options >= {"19-Jun", "July 2, 1964", "$1,250,000", "2/3", "5.7%", "TRUE"}
    assert not options & {"2027-06-19", "1964-07-02", "1250000", "0.6666666666666666"}


def test_a_list_of_statements_becomes_value_items_once(study, typed):
    sheet = "Our ideas\nStatement\nRent is too high.\nBuses should be free\n"
    imported = typed(sheet)
    assert imported == Imported(2, 0, 0, given_scale=2)
    assert "2 statements had no options, and got the five from Strongly disagree" in str(imported)
    assert {(item.kind, tuple(item.revision.options)) for item in study.items.all()} == {
        ("value", SCALE)
    }
    longer = sheet.replace("Rent", "Parks matter.\nRent")
    assert typed(longer) == Imported(1, 0, 2, given_scale=1)


def test_rows_added_to_an_export_need_no_id(study, typed, tmp_path):
    typed("item_id,text,option 1,option 2\nv1,Rent is too high.,No,Yes\n")
    export_items(study=study, path=tmp_path / "out.csv", by=None)
    exported = (tmp_path / "out.csv").read_text()
    added = ",Parks matter." + "," * (exported.splitlines()[0].count(",") - 1)
    assert typed(exported + added) == Imported(1, 0, 1, given_scale=1)


@pytest.mark.parametrize(
    ("sheet", "said"),
    [
        ("text\nA.\nB.\nA.\n", "row 4: item 'A.' is the same as that in row 2"),
        ("text\nA café.\na\u00a0cafe\u0301.\n", "is the same as that in row 2"),
        ("text\nWhich church?\n", "row 2: item 'Which church\\?' needs at least two options"),
        ("text,answer\nSelma is in,1\n", "needs at least two options"),
        ("text,Choice 1,Choice 2\nRent is too high.,No,Yes\n", "no column 'option_1'"),
        ("text,kind,options\nRent is too high.,value,No; Yes\n", "needs at least two options"),
        ("text,topic\n,Housing\n", "row 2: the item has no text"),
    ],
)
def test_nothing_is_made_up_for_a_row_that_is_unclear(study, typed, sheet, said):
    with pytest.raises(InputError, match=said):
        typed(sheet)
    assert not study.items.exists()


@pytest.mark.parametrize("sheet", ["text,option 1,option 2\nA.,No,Yes", "item_id,text\nv,A."])
def test_a_table_that_answers_point_at_needs_its_ids_and_options(tmp_path, sheet):
    (tmp_path / "t.csv").write_text(sheet)
    with pytest.raises(InputError, match="has no column"):
        read_items(tmp_path / "t.csv")


@pytest.mark.parametrize(
    "answers",
    [
        [["respondent_id", "item_id", "option"], [1, "pay", 50], [2, "pay", 50], [3, "pay", 2500]],
        [["respondent_id", "pay"], [1, 50], [2, 50], [3, 2500]],
    ],
)
def test_formatted_answers_find_their_formatted_options(tmp_path, monkeypatch, answers):
    monkeypatch.chdir(tmp_path)
    items = [["item_id", "text", "option 1", "option 2"], ["pay", "What is fair?", 50, 2500]]
    for name, rows in (("items", items), ("answers", answers)):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
            for cell in book.active[book.active.max_row][1:]:
                cell.number_format = '"$"#,##0'
        book.save(f"{name}.xlsx")
    (tmp_path / "people.csv").write_text("respondent_id,weight\n1,1\n2,1\n3,2\n")
    files = ["people.csv", "--responses", "answers.xlsx", "--items", "items.xlsx"]
    assert not main(["weigh", *files, "--base-weight", "weight", "--out", "out"])
    assert read_items(tmp_path / "items.xlsx")[0].options == ("$50", "$2,500")
    assert list(pd.read_csv("out/distributions.csv")["share"]) == [0.5, 0.5]


@pytest.mark.parametrize("role", ["editor", "expert"])
def test_whoever_imports_items_can_export_them(study, staff, typed, tmp_path, role):
    typed("text\nRent is too high.\n")
    assert export_items(study=study, path=tmp_path / "out.csv", by=getattr(staff, role)) == 1
