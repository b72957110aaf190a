import datetime
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from tabular import limits
from tabular.errors import InputError
from tabular.reader import read_table

SAVERS = {
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
    "parquet": pd.DataFrame.to_parquet,
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


def cells(path, **options):
    return read_table(path, required=["id"], **options).frame.to_dict("list")


def workbook(path, formats=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
        for cell, style in formats:
            sheet[cell].number_format = style
    book.save(path)
    return path


@pytest.mark.parametrize("suffix", SAVERS)
def test_typed_cells_become_the_text_that_a_user_sees(tmp_path, suffix):
    frame = pd.DataFrame(
        {
            "ID": ["007", "NA", " x "],
            "option": [3.0, np.nan, 1e15],
            "weight": [1 / 3, 0.1, -2.5],
            "day": [datetime.date(2024, 2, 1)] * 3,
        }
    )
    SAVERS[suffix](frame, tmp_path / f"t.{suffix}")
    upload = (tmp_path / f"t.{suffix}").rename(tmp_path / "upload")
    assert cells(upload, name=f"T.{suffix.upper()}") == {
        "id": ["007", "NA", "x"],
        "option": ["3", "", "1000000000000000"],
        "weight": ["0.3333333333333333", "0.1", "-2.5"],
        "day": ["2024-02-01"] * 3,
    }


@pytest.mark.parametrize(
    ("suffix", "code", "missing"),
    [
        ("sav", 99, {"missing_ranges": {"id": [99]}}),
        ("dta", "a", {"missing_user_values": {"id": ["a"]}}),
    ],
)
def test_labels_replace_codes_and_user_missing_codes_are_blank(tmp_path, suffix, code, missing):
    frame = pd.DataFrame({"id": [1, 2, code], "n": [1, 2, 3]})
    labels = {"id": {1: "Agree", code: "Refused"}}
    SAVERS[suffix](frame, tmp_path / f"t.{suffix}", variable_value_labels=labels, **missing)
    assert cells(tmp_path / f"t.{suffix}")["id"] == ["Agree", "2", ""]


@pytest.mark.parametrize("save", [pd.DataFrame.to_stata, pd.DataFrame.to_parquet])
def test_single_precision_and_categories_read_as_shown(tmp_path, save):
    path = tmp_path / ("t.dta" if save is pd.DataFrame.to_stata else "t.parquet")
    save(pd.DataFrame({"id": pd.Categorical(["b", None]), "w": np.float32([0.1, 2])}), path)
    found = cells(path)
    assert (found["id"], found["w"]) == (["b", ""], ["0.1", "2"])


def test_parquet_keeps_long_integers_and_a_named_index(tmp_path):
    frame = pd.DataFrame({"id": [2**60 + 1], "ok": [True], "tags": [["a"]], "none": [None]})
    frame.set_index("id").to_parquet(tmp_path / "t.parquet")
    assert cells(tmp_path / "t.parquet") == {
        "id": [str(2**60 + 1)],
        "ok": ["true"],
        "tags": ["['a']"],
        "none": [""],
    }


def test_a_file_saved_by_spss_is_read(shared_data):
    table = read_table(shared_data / "exports" / "spss_electric.sav", required=["caseid"])
    assert table.frame.shape == (240, 13)
    assert table.frame.loc[1, ["caseid", "VITAL10", "DAYOFWK"]].tolist() == ["13", "ALIVE", ""]


def test_the_table_is_found_among_sheets_and_below_a_title(tmp_path):
    table = [["Wave 1"], [], [None, "id", "a"], [None, 1, "x"], [], [None, 2]]
    path = workbook(tmp_path / "t.xlsx", notes=[["a", "b"]], hidden=[["id"], [9]], data=table)
    assert read_table(path, required=["id"]).frame["a"].to_dict() == {4: "x", 6: ""}


def test_excel_percentages_and_leading_zeros_read_as_shown(tmp_path):
    formats = [("A2", "000"), ("B2", "0%"), ("C2", '0"%"'), ("D2", "0.0")]
    path = workbook(tmp_path / "t.xlsx", formats, data=[["id", *"abc"], [7, 0.0725, 12, 1.2345]])
    assert cells(path) == {"id": ["007"], "a": ["7.25%"], "b": ["12"], "c": ["1.2345"]}


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"one": [["id"], [1]], "two": [["id"], [2]]}, "several sheets.*'one', 'two'"),
        ({"one": [["id"], [1, None, "x"]]}, "row 2: 'x' is in column 3"),
        ({"one": [["id", "a"], [1, "=1+1"]]}, "row 2: the formula in B2 has no stored result"),
        ({"one": []}, "is empty"),
    ],
)
def test_a_doubtful_workbook_is_refused(tmp_path, sheets, message):
    with pytest.raises(InputError, match=message):
        cells(workbook(tmp_path / "t.xlsx", **sheets))


@pytest.mark.parametrize("suffix", SAVERS)
def test_a_damaged_file_is_refused(tmp_path, suffix):
    path = tmp_path / f"t.{suffix}"
    SAVERS[suffix](pd.DataFrame({"id": range(1000)}), path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=r"cannot be read as .*damaged"):
        cells(path)


def test_a_path_that_is_no_table_is_refused(tmp_path):
    (tmp_path / "t.pdf").write_text("id")
    for name, message in [("no.csv", "does not exist"), (".", "a folder"), ("t.pdf", "xlsx")]:
        with pytest.raises(InputError, match=message):
            cells(tmp_path / name)


def test_a_file_over_the_size_limit_is_refused(tmp_path):
    with (tmp_path / "t.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 1,000 MB"):
        cells(tmp_path / "t.csv")


@pytest.mark.parametrize("suffix", SAVERS)
@pytest.mark.parametrize(
    ("names", "message"),
    [(["UNPACKED_BYTES", "UNPACKED_EXCEL_BYTES"], "unpacks to more"), (["CELLS"], "500 cells")],
)
def test_a_file_that_unpacks_past_a_limit_is_refused(tmp_path, monkeypatch, suffix, names, message):
    SAVERS[suffix](pd.DataFrame({"id": ["same"] * 1000}), tmp_path / f"t.{suffix}")
    for name in names:
        monkeypatch.setattr(limits, name, 500)
    with pytest.raises(InputError, match=message):
        cells(tmp_path / f"t.{suffix}")


def test_rows_past_a_sheets_stated_size_are_kept(tmp_path):
    source = workbook(tmp_path / "a.xlsx", data=[["id"], [1], [2]])
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        assert b"A1:A3" in old.read("xl/worksheets/sheet1.xml")
        for member in old.namelist():
            new.writestr(member, old.read(member).replace(b"A1:A3", b"A1:A2"))
    assert cells(tmp_path / "b.xlsx") == {"id": ["1", "2"]}


@pytest.mark.parametrize("space", [" ", "\t", "\u00a0", "\u3000"])
def test_a_lone_space_among_bare_codes_is_stripped(tmp_path, space):
    path = tmp_path / "codes.csv"
    path.write_text(f"id,code\n1,a\n2,b{space}\n3,\n", encoding="utf-8")
    assert read_table(path, required=["id", "code"]).column("code").tolist() == ["a", "b", ""]
