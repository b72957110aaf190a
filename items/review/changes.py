"""Find what changed between two wordings, word by word."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from items.kinds import DETAILS
from items.kinds.base import Detail
from items.wording import Wording

_TOKEN = re.compile(r"\w+|\W")


@dataclass(frozen=True)
class Piece:
    removed: str = ""
    added: str = ""
    kept: str = ""


def pieces(old: str, new: str) -> list[Piece]:
    """Split two texts into the runs of words that were kept, removed or added."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    # As junk, spaces cannot anchor a match, so a rewritten phrase stays in one piece.
    matcher = SequenceMatcher(str.isspace, before, after, autojunk=False)
    return [
        Piece(kept="".join(after[c:d]))
        if change == "equal"
        else Piece("".join(before[a:b]), "".join(after[c:d]))
        for change, a, b, c, d in matcher.get_opcodes()
    ]


def changes(old: Wording, new: Wording) -> dict[str, list[Piece]]:
    """Return the pieces of each part that differs, by the part's name."""
    before, after = _parts(old), _parts(new)
    return {
        name: pieces(before[name], after[name]) for name in after if before[name] != after[name]
    }


def _parts(wording: Wording) -> dict[str, str]:
    key = f"{wording.answer}. {wording.options[wording.answer - 1]}" if wording.answer else ""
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
    labels = dict(zip(detail.choices, detail.choice_labels[1:], strict=False))
    return labels.get(written, written)
