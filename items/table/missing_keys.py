"""Find the rows of an items table that may be knowledge questions whose answer was left out.

A row with neither a kind nor an answer is a value item, so one empty cell changes what it is.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Protocol, TypeVar

_AGREEMENT = re.compile("agree|acuerdo", re.IGNORECASE)


class Row(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def options(self) -> tuple[str, ...]: ...


Item = TypeVar("Item", bound=Row)


def like_questions(unmarked: Sequence[Item], keyed: Sequence[Item]) -> list[Item]:
    """Return those of the `unmarked` rows that look like the `keyed` questions beside them.

    Value items are statements, or share a scale. A knowledge question has options of its own, or
    those of other knowledge questions, such as True and False.
    """
    uses = Counter(item.options for item in unmarked)
    keyed_options = {item.options for item in keyed}

    def is_like(item: Item) -> bool:
        if any(map(_AGREEMENT.search, item.options)):
            return False
        asks = not item.text.endswith((".", "!")) if keyed else item.text.endswith("?")
        return item.options in keyed_options or (asks and uses[item.options] == 1)

    return list(filter(is_like, unmarked))
