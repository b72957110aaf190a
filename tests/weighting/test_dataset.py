import json

import pytest

from tabular.errors import InputError
from tests.weighting.files import weigh, write_study
from weighting.dataset import DatasetItem, read_dataset, write_dataset

LINE = {"format_version": 1, "item_id": "q1", "text": "Rents are high.", "options": ["No", "Yes"]}


def test_a_dataset_reads_back_exactly(tmp_path):
    odd = DatasetItem(item_id="007", text="a\u2028b\n“c”", options=("NA", "=1"), simulated=True)
    items = [*weigh(tmp_path).dataset(), odd]
    write_dataset(items, tmp_path / "dataset.jsonl")
    assert read_dataset(tmp_path / "dataset.jsonl") == items


def test_shares_that_were_all_rounded_up_by_half_a_point_are_read(tmp_path):
    path = tmp_path / "dataset.jsonl"
    path.write_text(json.dumps(LINE | {"shares": [0.23, 0.78]}))  # 9 and 31 of 40
    assert read_dataset(path)[0].shares == (0.23, 0.78)


def test_an_items_table_is_a_dataset_without_shares(tmp_path):
    items = read_dataset(write_study(tmp_path)["items"])
    assert [(item.kind, item.answer, item.shares) for item in items] == [
        ("value", None, None),
        ("knowledge", 2, None),
    ]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"item_id": "q0"}, "'q0' appears twice"),
        ({"format_version": 4}, "format version is 4"),
        ({"options": None}, "'options' is missing"),
        ({"options": "No"}, "'options' must be a list"),
        ({"shares": [0.5]}, "list of 2 numbers"),
        ({"shares": [float("nan"), 1]}, "list of 2 numbers"),
        ({"shares": [40, 60]}, "sum to 100"),
        ({"answer": 3}, "from 1 to 2"),
        ({"simulated": "no"}, "true or false"),
    ],
)
def test_a_bad_line_is_refused_by_number(tmp_path, change, words):
    path = tmp_path / "dataset.jsonl"
    path.write_text(f"{json.dumps(LINE | {'item_id': 'q0'})}\n\n{json.dumps(LINE | change)}\n")
    with pytest.raises(InputError, match=f"line 3: .*{words}"):
        read_dataset(path)


@pytest.mark.parametrize(("content", "words"), [(b"\n", "no items"), (b"\xff{", "not a JSON")])
def test_a_file_that_is_no_dataset_is_refused(tmp_path, content, words):
    (tmp_path / "dataset.jsonl").write_bytes(content)
    with pytest.raises(InputError, match=words):
        read_dataset(tmp_path / "dataset.jsonl")


CELL = {"variable": "age", "level": "65+", "shares": [0.25, 0.75], "n": 40, "effective_n": 31.5}


@pytest.mark.parametrize(
    "bad",
    [
        None,
        "age",
        {"variable": "age"},
        *(CELL | {"level": each} for each in (None, 65)),
        *(CELL | {"n": each} for each in (-1, True, "40", float("nan"), float("inf"), 10**400)),
        *(CELL | {"shares": each} for each in ([1], [0.5, 0.4], [0.5, 0.6], [-0.5, 1.5], "ab")),
        CELL | {"shares": [float("nan"), 1]},
    ],
)
def test_one_bad_subgroup_among_good_ones_is_refused(tmp_path, bad):
    path = tmp_path / "dataset.jsonl"
    path.write_text(json.dumps(LINE | {"subgroups": [CELL, bad, CELL]}))
    with pytest.raises(InputError, match="line 1: each of 'subgroups' needs"):
        read_dataset(path)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_byte_order_mark_and_any_line_end_are_read(tmp_path, line_end):
    lines = [json.dumps(LINE | {"item_id": name, "subgroups": [CELL]}) for name in "ab"]
    (path := tmp_path / "dataset.jsonl").write_bytes(line_end.join(lines).encode("utf-8-sig"))
    assert [item.subgroups for item in read_dataset(path)] == [(CELL,), (CELL,)]
