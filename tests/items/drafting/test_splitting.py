import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from items.drafting.text_parts import PART_LENGTH, count_parts, share, split


def parts_of(text):
    return split(text, count_parts(len(text)))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.text("ab A.\n;。", min_size=1, max_size=9), st.integers(1, 900))))
def test_parts_join_up_to_the_text_and_none_is_empty_or_long(runs):
    text = "x" + "".join(piece * times for piece, times in runs[:12])
    parts = parts_of(text)
    assert "".join(parts) == text
    assert all(0 < len(part) <= PART_LENGTH * 5 / 3 + 1 for part in parts)


@pytest.mark.parametrize(
    ("piece", "ending"),
    [
        ("One sentence here. " * 30 + "The last one.\n\n", "The last one.\n\n"),
        ("Dr. King met the U.S. Senate in\nMay, “at last.” ", "“at last.” "),
        ("港は日曜日に開きます。", "。"),
        ("whereas the harbour is deep; ", "deep; "),
    ],
)
def test_a_cut_falls_on_the_best_border_at_hand(piece, ending):
    parts = parts_of(piece * (20_000 // len(piece)))
    assert len(parts) == 5
    assert all(part.endswith(ending) for part in parts)


@pytest.mark.parametrize(("parts", "shares"), [(1, [10]), (3, [4, 3, 3]), (12, [1] * 12)])
def test_the_ten_are_shared_and_no_part_goes_without(parts, shares):
    assert [share(10, parts=parts, part=part) for part in range(parts)] == shares
