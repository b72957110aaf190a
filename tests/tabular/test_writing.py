import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tabular.errors import InputError
from tabular.reader import read_table
from tabular.writer import write_table

SUFFIXES = ["csv", "tsv", "xlsx", "parquet"]
TEXTS = st.text("=+-@'\" ,;\t\r\n\x0b_x0AD1é<&").map(str.strip)


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.tuples(TEXTS, st.floats(allow_nan=False, allow_infinity=False))))
@example([("=1+1", 0.1 + 0.2), ("'=1", 5e-324), ("_x000D_", 1e22), ("'-5", -1), ("#N/A", 1.234)])
def test_text_and_numbers_come_back_unchanged(tmp_path_factory, suffix, rows):
    path = tmp_path_factory.mktemp("out") / f"t.{suffix}"
    write_table(pd.DataFrame(rows, columns=["=text", "n"]), path)
    table = read_table(path, required=["n"])
    assert list(zip(table.frame["=text"], table.numbers("n"), strict=True)) == rows


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_gaps_flags_and_mixed_columns_are_written(tmp_path, suffix):
    frame = pd.DataFrame(
        {
            "id": [2**60 + 1, 2],
            "target": [0.25, "keep"],
            "se": [np.nan, 1.0],
            "n": pd.array([None, 3], "Int64"),
            "simulated": [True, False],
            "level": pd.Categorical(["a", None]),
        }
    )
    write_table(frame, tmp_path / f"t.{suffix}")
    assert read_table(tmp_path / f"t.{suffix}", required=["id"]).frame.to_numpy().tolist() == [
        [str(2**60 + 1), "0.25", "", "", "true", "a"],
        ["2", "keep", "1", "3", "false", ""],
    ]


def test_csv_guards_formulas_and_leaves_numbers_alone(tmp_path):
    frame = pd.DataFrame({"@a": ["=1+1", "-5", "x;=2", "\t+A1"], "n": [-1.5, 2, 3, 4]})
    write_table(frame, tmp_path / "t.csv")
    expected = '\'@a,n\n\'=1+1,-1.5\n-5,2\n"x;=2",3\n"\'\t+A1",4\n'
    assert (tmp_path / "t.csv").read_text() == expected


def test_excel_holds_formulas_as_text_and_numbers_as_numbers(tmp_path):
    write_table(pd.DataFrame({"a": ["=1+1"], "n": [0.1 + 0.2]}), tmp_path / "t.xlsx")
    row = openpyxl.load_workbook(tmp_path / "t.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in row] == [("=1+1", "s"), (0.1 + 0.2, "n")]


def test_excel_keeps_each_cell_in_its_place_among_gaps(tmp_path, monkeypatch):
    monkeypatch.setattr("tabular.excel._BATCH_CELLS", 6)
    rows = [["#N/A", None, 1], [None, 2, None], ["b", None, None], [None, 3, 10**15 - 1]]
    frame = pd.DataFrame(rows, columns=["a", "b", "c"]).astype({"b": "Int8", "c": "Int64"})
    write_table(frame, tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert [list(row) for row in sheet.values][1:] == rows
    assert sheet["A2"].data_type == "s"


def test_no_row_is_lost_between_batches(tmp_path):
    frame = pd.DataFrame({"id": range(450_000), "text": "two\nlines"})
    write_table(frame, tmp_path / "t.csv")
    table = read_table(tmp_path / "t.csv", required=["id"])
    np.testing.assert_array_equal(table.numbers("id"), frame["id"])
    assert table.frame.index[-1] == 450_001


@pytest.mark.parametrize(
    ("name", "message"), [("t.xlsx", "row 2: a cell is longer"), ("t.doc", "must end in one of")]
)
def test_a_table_that_cannot_be_written_leaves_nothing(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        write_table(pd.DataFrame({"a": ["x" * 40_000]}), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_csv_keeps_repeated_numbers_gaps_and_signed_zeros_in_their_rows(tmp_path):
    numbers = [0.1, 0.1, np.nan, np.nan, 0.0, -0.0, 0.1]
    flags = pd.array([True, None, None, False, False, True, None], "boolean")
    write_table(pd.DataFrame({"n": numbers, "flag": flags}), tmp_path / "t.csv")
    expected = "n,flag\n0.1,true\n0.1,\n,\n,false\n0,false\n-0,true\n0.1,\n"
    assert (tmp_path / "t.csv").read_text() == expected
