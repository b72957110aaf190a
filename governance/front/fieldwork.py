"""Say in plain words who was asked and when, and who was heard too little.

All of it is read from the data card, whose older forms lack some entries.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from governance.releases.about import date_in_words
from governance.releases.gaps import Row
from surveys.language.reader import Reader

Card = Mapping[str, Any]

# A group was heard too little if its share of the sample is under this part of its share of the
# population, and this many points short of it.
LEAST_PART, LEAST_GAP = 2 / 3, 5


def who_and_when(card: Card, reader: Reader) -> str:
    """Return a sentence on how many took part and when, or "" if the card says neither."""
    people, when = card["people"].get("respondents"), period(card, reader)
    if people:
        return reader.say("front.who_when" if when else "front.who", count=people, when=when)
    return reader.say("front.when", when=when) if when else ""


def period(card: Card, reader: Reader) -> str:
    """Word the months that the answers span. It is empty if any of their dates is unknown."""
    spans = [
        (source["first"][:7], source["last"][:7])
        for part in card.get("fieldwork") or ()
        for source in part["sources"]
    ]
    if not spans:
        named = card["people"].get("months") or ()
        spans = [(f"{datetime.strptime(month, '%B %Y'):%Y-%m}",) * 2 for month in named]
    if not spans or not all(first and last for first, last in spans):
        return ""
    first = min(first for first, _ in spans)
    # A year alone may reach to its December.
    last = max((last for _, last in spans), key=lambda last: f"{last}-12")
    if first == last:
        return reader.say("front.in", date=date_in_words(first, reader))
    first, last = (date_in_words(end, reader) for end in (first, last))
    return reader.say("front.between", first=first, last=last)


def is_short(row: Row) -> bool:
    """Tell whether far fewer of a group took part than its size calls for."""
    if row.sample is None:
        return False
    return row.sample < LEAST_PART * row.population and -row.gap >= LEAST_GAP
