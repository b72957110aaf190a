"""Find what changed between two wordings, word by word."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from items.kinds import DETAILS
from items.kinds.base import Detail
from items.wording import Wording

_TOKEN = re.compile(r"\w+|\W")
# These name an option, and two options that share words are still two answers.
_WHOLE = {"Key", *(detail.label for detail in DETAILS.values() if detail.names_option)}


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
