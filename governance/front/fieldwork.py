"""Say in plain words who was asked, when, and how sure the figures are.

All of it is read from the data card, whose older forms lack some entries.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django.utils import formats, translation

from surveys.language.reader import Reader

Card = Mapping[str, Any]

# A group was heard too little if its share of the sample is under this part of its share of the
# population, and this many points short of it.
LEAST_PART, LEAST_GAP = 2 / 3, 5


@dataclass(frozen=True)
class Level:
    """Hold a group's percentages. `sample` is None where the release hides it."""

    label: str
    sample: int | None
    population: int
    is_short: bool


@dataclass(frozen=True)
class Margin:
    name: str
    levels: list[Level]


def who_and_when(card: Card, reader: Reader) -> str:
    """Return a sentence on how many took part and when, or "" if the card says neither."""
    people, when = respondents(card), period(card, reader)
    if people:
        return reader.say("front.who_when" if when else "front.who", count=people, when=when)
    return reader.say("front.when", when=when) if when else ""


def respondents(card: Card) -> int | None:
    return (card.get("people") or {}).get("respondents")


def period(card: Card, reader: Reader) -> str:
    """Word the months that the answers span. It is empty if any of their dates is unknown."""
    spans = [
        (source["first"][:7], source["last"][:7])
        for part in card.get("fieldwork") or ()
        for source in part["sources"]
    ]
    if not spans:
        named = (card.get("people") or {}).get("months") or ()
        spans = [(f"{datetime.strptime(month, '%B %Y'):%Y-%m}",) * 2 for month in named]
    if not spans or not all(first and last for first, last in spans):
        return ""
    first = min(first for first, _ in spans)
    # A year alone may reach to its December.
    last = max((last for _, last in spans), key=lambda last: f"{last}-12")
    if first == last:
        return reader.say("front.in", date=_month(first, reader))
    return reader.say("front.between", first=_month(first, reader), last=_month(last, reader))


def typical_margin(card: Card) -> int:
    """Return the margin of error, in points, of the typical question's figure for everyone."""
    if card.get("ground_truth") == "modelled":
        return int(card["modelled"]["groups"][0]["bound"])
    return int(card["contents"]["median_bound"])


def weighted_by(card: Card, reader: Reader) -> str:
    """List the variables by which the answers were weighted."""
    return reader.listed(_name(each["variable"], reader) for each in card.get("margins") or ())


def margins(card: Card, reader: Reader) -> list[Margin]:
    """Return the groups that have a population figure, for each variable that shows any."""
    found = []
    for margin in card.get("margins") or ():
        levels = [
            Level(
                row["level"],
                row.get("sample"),
                row["population"],
                # Older cards give the two shares on different bases.
                is_short=bool(margin.get("has_one_base")) and _is_short(row),
            )
            for row in margin["levels"]
            if row["population"] is not None
        ]
        if any(level.sample is not None for level in levels):
            found.append(Margin(_name(margin["variable"], reader), levels))
    return found


def _is_short(row: Mapping[str, Any]) -> bool:
    sample, population = row.get("sample", row["population"]), row["population"]
    return bool(sample < LEAST_PART * population and population - sample >= LEAST_GAP)


def _name(variable: str, reader: Reader) -> str:
    return reader.of(variable).replace("_", " ")


def _month(iso: str, reader: Reader) -> str:
    if "-" not in iso:
        return iso
    with translation.override(reader.page_language):
        return formats.date_format(date.fromisoformat(f"{iso}-01"), "YEAR_MONTH_FORMAT")
