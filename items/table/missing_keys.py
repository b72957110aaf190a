"""Find the rows of an items table that may be knowledge questions whose answer was left out.

A row with neither a kind nor an answer is a value item, so one empty cell changes what it is.
"""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from items.numbered_scales import scale_numbers
from items.off_scale import plain
from items.scale_details import declarations
from items.scale_words import is_of_agreement
from items.scales import HasOptions, option_scale

Item = TypeVar("Item", bound=HasOptions)


def like_questions(unmarked: Sequence[Item], keyed: Sequence[Item]) -> list[Item]:
    """Return those of the `unmarked` rows that look like the `keyed` questions beside them.

    Value items are statements, share their options, or have options of opinion. A knowledge
    question has options of its own, or those of other knowledge questions, such as True and False.
    """
    uses = Counter(item.options for item in unmarked)
    keyed_options = {item.options for item in keyed}

    def is_like(item: Item) -> bool:
        if _asks_opinion(item):
            return False
        asks = not item.text.endswith((".", "!")) if keyed else item.text.endswith("?")
        return item.options in keyed_options or (asks and uses[item.options] == 1)

    return list(filter(is_like, unmarked))


def _asks_opinion(item: HasOptions) -> bool:
    """True and False, and years or amounts in order, are as likely to be a knowledge question's."""
    scale = option_scale(item)
    if scale.off or declarations(item.details) or is_of_agreement(item.options):
        return True
    labels = set(map(plain, item.options))
    if {"yes", "no"} <= labels:
        return True
    is_rating = any(n is not None and n <= 1 for n in scale_numbers(tuple(item.options)) or ())
    has_amounts = all(any(map(str.isdigit, label)) for label in labels) and not is_rating
    return scale.is_ordered and not has_amounts and labels != {"true", "false"}
