"""A text's own sentences, to stand for the values that it endorses."""

import math
import re

MOST = 50
_SHORTEST = 15  # characters; less is a list's number, or a "Yes." that means nothing alone

_BREAK = re.compile(r"(?<=[.!?…])\s+|(?<=[.!?…][\"”’')])\s+|(?<=[。！？])|[\r\n]+")
_ABBREVIATION = re.compile(r"\b(?:[a-z]|mrs?|ms|dr|prof|st|vs)\.$", re.I)
_BULLET = re.compile(r"^\s*(?:[-*•#]+|\d{1,2}[.)])\s+", re.M)


def has_words(text: str) -> bool:
    return any(map(str.isalpha, text))


def split(text: str) -> list[str]:
    found: list[str] = []
    lines = "\n".join(filter(None, map(str.strip, text.splitlines())))
    for piece in filter(has_words, _BREAK.split(_BULLET.sub("", lines))):
        piece = " ".join(piece.split())
        if found and (
            min(len(piece), len(found[-1])) < _SHORTEST or _ABBREVIATION.search(found[-1][-6:])
        ):
            found[-1] += f" {piece}"
        else:
            found.append(piece)
    step = math.ceil(len(found) / MOST) or 1
    return [" ".join(found[start : start + step]) for start in range(0, len(found), step)]
