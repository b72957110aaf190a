import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from items.review.changes import Piece, pieces

TEXTS = st.text("ab c.\n’", max_size=30)


@settings(derandomize=True, deadline=None)
@given(TEXTS, TEXTS)
def test_the_pieces_spell_both_wordings(old, new):
    found = pieces(old, new)
    assert "".join(piece.kept + piece.removed for piece in found) == old
    assert "".join(piece.kept + piece.added for piece in found) == new


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("Most people agree", "Most people, agree", [("", ",")]),
        (
            "Boats should stay in port.",
            "Boats must never leave port.",
            [("should stay in", "must never leave")],
        ),
        ("One. Two", "One.\nTwo three", [(" ", "\n"), ("", " three")]),
        ("a " * 2500, "a " * 1200 + "b " + "a " * 1299, [("a", "b")]),
    ],
    ids=["comma", "phrase", "spaces", "one word again and again"],
)
def test_only_what_changed_is_marked(old, new, changed):
    assert [each for each in pieces(old, new) if not each.kept] == [Piece(*c) for c in changed]
