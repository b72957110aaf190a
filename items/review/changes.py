"""Find what changed between two wordings, word by word."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from difflib import SequenceMatcher
from itertools import groupby, takewhile
from operator import eq

from items.kinds import DETAILS
from items.kinds.base import Detail
from items.wording import Wording

_TOKEN = re.compile(r"\w+|\W")
_SPACED = re.compile(r"(?:\w+|\W)\s*")
# These name an option, and two options that share words are still two answers.
_WHOLE = {"Key", *(detail.label for detail in DETAILS.values() if detail.names_option)}


@dataclass(frozen=True)
class Piece:
    removed: str = ""
    added: str = ""
    kept: str = ""


def pieces(old: str, new: str) -> list[Piece]:
    """Split two texts into the runs of words that were kept, removed or added.

    Spaces anchor no match, so a rewritten phrase stays in one piece. In a long text the commonest
    words anchor none either, or one that repeats itself would take minutes.
    """
    before, after = _SPACED.findall(old), _SPACED.findall(new)
    matcher = SequenceMatcher(None, [*map(str.strip, before)], [*map(str.strip, after)])
    found: list[Piece] = []
    for change, a, b, c, d in matcher.get_opcodes():
        if change == "equal":  # The spaces after these words may still differ.
            found += _trimmed(map(Piece, before[a:b], after[c:d]))
        else:
            found.append(Piece("".join(before[a:b]), "".join(after[c:d])))
    return _joined(_trimmed(_joined(found)))


def _joined(found: Iterable[Piece]) -> list[Piece]:
    """Join neighbours that were both kept, or both changed."""
    runs = (run for _, run in groupby(found, lambda piece: bool(piece.kept)))
    return [Piece(*map("".join, zip(*map(astuple, run), strict=True))) for run in runs]


def _trimmed(found: Iterable[Piece]) -> Iterator[Piece]:
    """Split off, as kept, what both sides of each change begin and end with."""
    for piece in found:
        head = "".join(_common(_TOKEN.findall(piece.removed), _TOKEN.findall(piece.added)))
        old, new = piece.removed.removeprefix(head), piece.added.removeprefix(head)
        tail = "".join(_common(_TOKEN.findall(old)[::-1], _TOKEN.findall(new)[::-1])[::-1])
        rest = Piece(old.removesuffix(tail), new.removesuffix(tail), piece.kept)
        yield from (part for part in (Piece(kept=head), rest, Piece(kept=tail)) if part != Piece())


def _common(one: list[str], other: list[str]) -> list[str]:
    return [token for token, _ in takewhile(lambda pair: eq(*pair), zip(one, other, strict=False))]


def changes(old: Wording, new: Wording) -> dict[str, list[Piece]]:
    """Return the pieces of each part that differs, by the part's name."""
    before, after = _parts(old), _parts(new)
    return {
        name: [Piece(was, now)] if name in _WHOLE else pieces(was, now)
        for name, now in after.items()
        if (was := before[name]) != now
    }


def _parts(wording: Wording) -> dict[str, str]:
    key = wording.options[wording.answer - 1] if wording.answer else ""
    return {
        "Wording": wording.text,
        "Options": " | ".join(wording.options),
        "Key": key,
        "Rationale": wording.rationale,
        "Difficulty": wording.difficulty,
        "Passage": wording.passage,
        "Direction": "reversed" if wording.is_reversed else "same",
        **{detail.label: _said(detail, wording) for detail in DETAILS.values()},
    }


def _said(detail: Detail, wording: Wording) -> str:
    written = detail.written(wording)
    if detail.names_option and written:
        return wording.options[int(written) - 1]
    labels = dict(zip(detail.choices, detail.choice_labels[1:], strict=False))
    return labels.get(written, written)
