"""Describe what someone asks to have drafted."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Order:
    """Says what to draft.

    A kind's recipe names the settings that it reads. Jobs store these by name.
    """

    kind: str = "value"
    # Topics, category and sources each narrow the order, if given.
    topics: Sequence[int] = ()
    category: str = ""
    sources: Sequence[int] = ()
    again: bool = False  # also where another model or prompt has drafted
    per_source: int = 10
    count: int = 10  # of a kind that has no source
    # Each narrows the cells for which dilemmas are drafted, if given.
    domain: str = ""
    role: str = ""
    facet: str = ""
    turns: int = 20  # in a story's conversation
    revisions: Sequence[int] = ()  # the stories to check, in place of all that await it
    tries: int = 3
    afresh: bool = False  # Work that was given up gets its tries again when the run starts.
    reasoning_tokens: int = 0
