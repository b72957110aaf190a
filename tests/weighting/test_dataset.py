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
