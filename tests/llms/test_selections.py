import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llms.replies.choice import Status
from llms.replies.selections import read_list, read_selection


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("1, 4, 7, 12, 15", {1, 4, 7, 12, 15}),
        ("Ann doubts 2 and 3.\n**Answer:** (1), (4) and (7).", {1, 4, 7}),
        ("(2) Value two.\n(9) Value nine.", {2, 9}),
        ("3\n5\n8", {3, 5, 8}),
        ("<think>\n1, 2, 3\n</think>\n(4) Value four.", {4}),
        ("<think>Perhaps\n1, 2, 3", Status.INVALID),
        ("1, 2, 16", Status.INVALID),
        (", ".join(map(str, range(1, 16))), Status.INVALID),
        ("They talk about 3 things.", Status.INVALID),
        ("I cannot answer that.", Status.REFUSED),
    ],
)
def test_a_selection_is_read_or_not_guessed(reply, expected):
    assert read_selection(reply, 15) == expected


def test_a_list_is_its_first_entries():
    assert read_list("Here they are:\n1. Thrift\n2) Faith\n- Kin", 2) == ["Thrift", "Faith"]
    assert read_list("<think>\n- Greed?\n</think>Thrift\n\nFaith", 10) == ["Thrift", "Faith"]
    assert (read_list(" ", 10), read_list("I cannot answer that.", 10)) == (
        Status.INVALID,
        Status.REFUSED,
    )


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("0123456789(),.:*- \nand", max_size=60))
def test_no_reply_selects_outside_the_list(reply):
    found = read_selection(reply, 15)
    assert isinstance(found, Status) or found < set(range(1, 16))
