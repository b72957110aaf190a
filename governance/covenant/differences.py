"""Find the paragraphs that differ between two versions, word by word."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from governance.covenant.terms import Terms
from items.review.changes import Piece, pieces

# Comparing words takes quadratic time, and anyone may ask for a comparison.
LONGEST_COMPARED = 2_000
# With less than this share of its text kept, a paragraph reads better as struck out and new.
LEAST_KEPT = 0.4

Paragraph = list[Piece]


def differences(old: Terms, new: Terms) -> dict[str, list[Paragraph]]:
    """Return the changed paragraphs, by the phrase that names each part that differs."""
    parts = {
        "covenant.text": (old.text.split("\n"), new.text.split("\n")),
        "covenant.forbidden": (list(old.forbidden_uses), list(new.forbidden_uses)),
        "covenant.agreement": (old.agreement.split("\n"), new.agreement.split("\n")),
    }
    return {name: list(_changed(*both)) for name, both in parts.items() if both[0] != both[1]}


def _changed(old: Sequence[str], new: Sequence[str]) -> Iterator[Paragraph]:
    old, new = [line for line in old if line], [line for line in new if line]
    for change, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes():
        if change == "equal":
            continue
        paired = min(b - a, d - c)
        for before, after in zip(old[a:b], new[c:d], strict=False):
            yield from _reworded(before, after)
        yield from ([Piece(removed=line)] for line in old[a + paired : b])
        yield from ([Piece(added=line)] for line in new[c + paired : d])


def _reworded(before: str, after: str) -> list[Paragraph]:
    if max(len(before), len(after)) <= LONGEST_COMPARED:
        found = pieces(before, after)
        if sum(len(piece.kept) for piece in found) >= LEAST_KEPT * min(len(before), len(after)):
            return [found]
    return [[Piece(removed=before)], [Piece(added=after)]]
