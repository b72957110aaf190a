"""Define what a model writes for one item. It can become a wording, and nothing else."""

import re
from abc import abstractmethod
from typing import Any, ClassVar

from pydantic import BaseModel, Field

from items.drafting.models import Fault
from items.wording import Wording

SHORTEST_TEXT = 20  # only asked for: it keeps small models from writing placeholders
LONGEST_TEXT = 250
LONGEST_PASSAGE = 300

_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Unusable(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class Draft(BaseModel):
    # An item that is drafted from a source.
    # Of reply, for one item: what an estimate assumes, and what a request allows.
    usual_tokens: ClassVar[int]
    most_tokens: ClassVar[int]

    @abstractmethod
    def wording(self) -> Wording:
        """Return the item's wording, or raise Unusable."""


def steered(**schema: Any) -> Any:
    """Declare a field whose limits the server is told of, and which are checked item by item.

    Were it checked with the reply, one bad item would cost the nine good ones beside it.
    """
    return Field(json_schema_extra=schema)


def one_over(longest: int) -> int:
    """Return a limit that is one character over the real one.

    Some servers end a string at the schema's limit; one character more shows that they did.
    """
    return longest + 1


def tidy(text: str, longest: int) -> str:
    if len(text) > longest:
        raise Unusable(Fault.TOO_LONG)
    if not any(map(str.isalnum, text)):
        raise Unusable(Fault.MALFORMED)
    return flattened(text)


def flattened(text: str) -> str:
    return " ".join(_UNSEEN.sub(" ", text).split())


def quotation(passage: str) -> str:
    """Tidy a quoted passage.

    One that runs on is ended at a word, since its opening still finds the place.
    """
    if len(passage) > LONGEST_PASSAGE:
        passage = re.sub(r"\s\S*$", "", passage[:LONGEST_PASSAGE])
    return tidy(passage, LONGEST_PASSAGE)
