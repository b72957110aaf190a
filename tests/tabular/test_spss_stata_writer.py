import json
import re

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pyreadstat
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tabular.errors import InputError
from tabular.reader import read_table
from tabular.spss_stata_writer import Labels, legal_names
from tabular.writer import write_table

READERS = {"sav": pyreadstat.read_sav, "dta": pyreadstat.read_dta}
IDS = st.text("aAb_-. 01é문", max_size=40) | st.sampled_from(["if", "ALL", "str12", "_n", "NA"])


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(IDS, min_size=1, max_size=12))
@example(["Q1", "q1", "q_1", "", "문항", "항목", "x" * 40 + "1", "x" * 40 + "2", "strL", "to"])
def test_any_ids_get_names_that_both_formats_take(tmp_path_factory, ids):
    names = legal_names(ids)
    assert all(re.fullmatch(r"[A-Za-z]\w{0,31}", name, re.ASCII) for name in names)
    assert len({name.lower() for name in names}) == len(ids)
    folder = tmp_path_factory.mktemp("out")
    for suffix in READERS:
        write_table(pd.DataFrame([range(len(ids))], columns=names), folder / f"t.{suffix}")
        assert list(read_table(folder / f"t.{suffix}", required=names[:1]).frame) == names


def test_a_legal_name_is_kept_and_no_name_depends_on_unrelated_ones():
    names = legal_names(["a-1", "a_1", "by", "007", "문항"])
    assert names[1:4] == ["a_1", "v_by", "v_007"]
    assert legal_names(["항목", "문항"])[1] == names[4]


@pytest.mark.parametrize("suffix", READERS)
def test_text_gaps_and_numbers_come_back_unchanged(tmp_path, suffix):
    texts = ["=1+1", "NA", "None", "007", "", "é문" * 900, "two\nlines"]
    frame = pd.DataFrame({"id": 2**60 + np.arange(7), "x": [0.1 + 0.2, np.nan, *range(5)]})
    # SPSS stores a long text in pieces, whose names come from the first letters of its own.
    wordy = {f"option_{number}": texts for number in range(1, 13)}
    write_table(frame.assign(**wordy), tmp_path / f"t.{suffix}")
    found = read_table(tmp_path / f"t.{suffix}", required=["id"]).frame.to_dict("list")
    assert found.pop("id") == [str(number) for number in frame["id"]]
    assert found.pop("x")[:2] == [str(0.1 + 0.2), ""]
    assert found == wordy


@pytest.mark.parametrize(("suffix", "length"), [("sav", 85), ("dta", 80)])
def test_long_labels_are_cut_between_characters_and_stay_distinct(tmp_path, suffix, length):
    labels = Labels("문" * 99, {"q": "문" * 99}, {"q": {1: "é" * 99 + "a", 2: "é" * 99 + "b"}})
    frame = pd.DataFrame({"q": pd.array([1, None], "Int8")})
    write_table(frame, tmp_path / f"t.{suffix}", labels)
    _, about = READERS[suffix](tmp_path / f"t.{suffix}")
    assert about.column_labels == ["문" * (length - 1) + "…"]
    assert len(set(about.variable_value_labels["q"].values())) == 2


def test_parquet_keeps_labels_whole_in_its_fields(tmp_path):
    labels = Labels(variables={"q": "é" * 300}, values={"q": {1: "No"}})
    write_table(pd.DataFrame({"q": [1]}), tmp_path / "t.parquet", labels)
    about = pq.read_schema(tmp_path / "t.parquet").field("q").metadata
    assert about[b"label"].decode() == "é" * 300
    assert json.loads(about[b"value_labels"]) == {"1": "No"}


@pytest.mark.parametrize(
    ("columns", "name", "message"),
    [
        ({"a b": [1]}, "t.dta", "cannot have a variable 'a b'"),
        ({"a": ["", "é" * 20_000]}, "t.sav", "row 2: a is over SPSS's 32,767 bytes"),
    ],
)
def test_what_the_format_cannot_hold_is_refused(tmp_path, columns, name, message):
    with pytest.raises(InputError, match=message):
        write_table(pd.DataFrame(columns), tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", READERS)
def test_every_variable_keeps_its_name_and_its_own_value_labels(tmp_path, suffix):
    longest = [f"trust_in_local_police_department_{year}" for year in range(2000, 2012)]
    # With its place appended, Q11 at 1 and Q1 at 11 would both be Q111.
    names = legal_names(["class", "Q11", *"abcdefghi", "Q1", *longest, "x" * 32])
    values = {name: {1: f"Label of {name}"} for name in names}
    frame = pd.DataFrame({name: pd.array([1, None], "Int8") for name in names})
    write_table(frame, tmp_path / f"t.{suffix}", Labels(values=values))
    found, about = READERS[suffix](tmp_path / f"t.{suffix}")
    assert list(found) == names
    assert about.variable_value_labels == values
    assert found.isna().sum().tolist() == [1] * len(names)


@pytest.mark.parametrize("suffix", READERS)
def test_a_text_is_measured_in_bytes_around_each_limit(tmp_path, suffix):
    sizes = (84, 85, 86, 681, 682, 2045, 2046)
    texts = {f"v{size}{n}": [sign * size, "x"] for size in sizes for n, sign in enumerate("a문😀")}
    write_table(pd.DataFrame(texts), tmp_path / f"t.{suffix}")
    assert READERS[suffix](tmp_path / f"t.{suffix}")[0].to_dict("list") == texts


@pytest.mark.parametrize("with_text", [False, True])
def test_stata_holds_small_codes_in_a_byte_and_takes_none_for_a_gap(tmp_path, with_text):
    codes = {
        "small": [-127, None, 100],
        "high": [101, None, 127],
        "none": [None] * 3,
        "low": [-128, 0, None],
    }
    frame = pd.DataFrame(codes, dtype="Int8")
    if with_text:
        frame.insert(1, "text", ["a", "", "c"])
    for names in (list(frame), ["small", "none"]):
        write_table(frame[names], tmp_path / "t.dta")
        found, about = pyreadstat.read_dta(tmp_path / "t.dta")
        pd.testing.assert_frame_equal(found.astype(frame[names].dtypes), frame[names])
        assert about.readstat_variable_types["small"] == "int8"
