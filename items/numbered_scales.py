"""Recognise options that are the points of a numbered scale, such as 0 to 10 or −3 to +3."""

import re
from functools import lru_cache

from items.off_scale import is_off_scale
from tabular.label_match import fold

FEWEST_POINTS = 3
_NUMBER = r"(?P<number>[-+]?\d{1,3})"
_WORDS = r"(?P<words>[^\W\d].*?)"
_POINTS = [
    re.compile(rf"{_NUMBER}(?:[.,]00?)?(?P<words>)"),
    re.compile(rf"\(?{_NUMBER}\)?[ \-=:.]+\(?{_WORDS}\)?"),
    re.compile(rf"{_WORDS}(?: -)?[ =:(]+{_NUMBER}\)?"),
]


def point_of(label: str) -> tuple[int | None, str]:
    """Split a label such as "0 - Not at all" into its number and its words, in lower case."""
    text = fold(label)
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _POINTS)), None)
    return (int(match["number"]), match["words"]) if match else (None, text)


@lru_cache(maxsize=1024)
def scale_numbers(options: tuple[str, ...]) -> tuple[int | None, ...] | None:
    """Return each option's number on the scale, or None if the options are no numbered scale.

    The numbers run up or down in steps of one. A point that has only words, as the ends often do,
    takes its number from the others. An option such as Don't know has none. Options that all have
    words need a mark after each number, so that "2 times" is no point, and "2 - Often" is one.
    """
    points = [label for label in options if not is_off_scale(label)]
    known = {p: n for p, label in enumerate(points) if (n := point_of(label)[0]) is not None}
    has_bare = any(not point_of(label)[1] for label in points)
    is_marked = all(re.search(r"[-=:.()]", points[place]) for place in known)
    if len(points) < FEWEST_POINTS or len(known) < 2 or not (has_bare or is_marked):
        return None
    for step in (1, -1):
        starts = {number - step * place for place, number in known.items()}
        if len(starts) == 1:
            start = starts.pop()
            numbers = {label: start + step * place for place, label in enumerate(points)}
            return tuple(map(numbers.get, options))
    return None
