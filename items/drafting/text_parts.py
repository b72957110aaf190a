"""Split a long source into parts of like length, and share its items among them."""

import re

from items.drafting.context import tokens_quoted

# In characters. Stored units are numbered by it, and it enters the version of prompts.
PART_LENGTH = 4_800
# What the longest instructions, schema and names leave of the context, with room for one item.
MOST_TOKENS = 1_800

# Best first: a paragraph's end, a sentence's, a line's, a clause's, a word's.
_BORDERS = [
    re.compile(border)
    for border in (
        r"\n\s*\n",
        r"(?<![A-Z])(?<!\b[A-Z][a-z])[.!?…][\"'”’)]*\s+(?![\sa-z\d])|[。！？؟।]",
        r"\n",
        r"[;:]\s+",
        r"\s+",
    )
]


def count_parts(length: int) -> int:
    """Return how many parts a source has."""
    return max(1, -(-length // PART_LENGTH))


def split(text: str, parts: int) -> list[str]:
    """Cut a text into parts. A cut moves up to a third of a part to meet a border."""
    size = len(text) / parts
    cuts = [_border_near(text, round(k * size), int(size / 3)) for k in range(1, parts)]
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]


def pieces(part: str) -> list[str]:
    """Cut a part into the fewest pieces that each fit a prompt. English prose is seldom cut."""
    count = -(-tokens_quoted(part) // MOST_TOKENS)
    if count <= 1:
        return [part]
    while max(map(tokens_quoted, found := split(part, count))) > MOST_TOKENS:
        count += 1 + count // 10
    return found


def share(items: int, *, parts: int, part: int) -> int:
    """Return how many of a source's items one part is asked for.

    No part goes unread, so a source with more parts than items yields one item a part.
    """
    return max(1, items // parts + (part < items % parts))


def _border_near(text: str, ideal: int, reach: int) -> int:
    for border in _BORDERS:
        if ends := [found.end() for found in border.finditer(text, ideal - reach, ideal + reach)]:
            return min(ends, key=lambda end: abs(end - ideal))
    return ideal
