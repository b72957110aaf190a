"""Find a quoted passage in its source."""

import re
from dataclasses import dataclass

CONTEXT = 350

_WORD = re.compile(r"\w+")
_ELLIPSIS = re.compile(r"\.\s?\.\s?\.|…")


@dataclass(frozen=True)
class Excerpt:
    before: str
    passage: str
    after: str


def locate(passage: str, source: str) -> tuple[int, int] | None:
    """Find the passage's words in the source, in their order, whatever the case or punctuation.

    An ellipsis in the passage stands for words that were left out.
    """
    spans: list[tuple[int, int]] = []
    for piece in _ELLIPSIS.split(passage):
        if words := _WORD.findall(piece):
            pattern = re.compile(r"\b" + r"\W+".join(words) + r"\b", re.IGNORECASE)
            found = pattern.search(source, spans[-1][1] if spans else 0)
            if found is None:
                return None
            spans.append(found.span())
    return (spans[0][0], spans[-1][1]) if spans else None


def excerpt(passage: str, source: str) -> Excerpt:
    """Return the passage amid its neighbours, or the source's opening if it lacks the passage."""
    start, end = locate(passage, source) or (0, 0)
    first, last = max(start - CONTEXT, 0), end + (CONTEXT if end else 3 * CONTEXT)
    before, after = source[first:start], source[end:last]
    if first:
        before = "… " + before.partition(" ")[2]
    if last < len(source):
        after = after.rpartition(" ")[0] + " …"
    return Excerpt(before, source[start:end], after)
