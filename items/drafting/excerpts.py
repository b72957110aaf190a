"""Find the stretches of each source that go into one prompt each."""

from collections.abc import Collection
from typing import NamedTuple

from items.drafting import text_parts
from items.drafting.context import tokens_quoted
from llms.tokens import estimate_tokens
from studies.models import Study

_AT_A_TIME = 200


class Excerpt(NamedTuple):
    """Places a part of a source, or a piece of a part that takes too many tokens."""

    part: int
    piece: int  # from 1, or 0 for a whole part
    span: slice
    usual_tokens: int
    most_tokens: int


def excerpts_of(study: Study, sources: Collection[int]) -> dict[int, list[list[Excerpt]]]:
    """Return the pieces of each part of each source. Few texts are held at a time."""
    keys = sorted(sources)
    found: dict[int, list[list[Excerpt]]] = {}
    for first in range(0, len(keys), _AT_A_TIME):
        batch = study.sources.filter(pk__in=keys[first : first + _AT_A_TIME])
        found |= {pk: cut(text) for pk, text in batch.values_list("pk", "text")}
    return found


def cut(text: str) -> list[list[Excerpt]]:
    """Return the pieces of each part of one text."""
    parts: list[list[Excerpt]] = []
    start = 0
    for part, whole in enumerate(text_parts.split(text, text_parts.count_parts(len(text)))):
        pieces = text_parts.pieces(whole)
        parts.append([])
        for number, piece in enumerate(pieces, start=1 if len(pieces) > 1 else 0):
            span = slice(start, start + len(piece))
            parts[-1].append(
                Excerpt(part, number, span, estimate_tokens(piece), tokens_quoted(piece))
            )
            start = span.stop
    return parts
