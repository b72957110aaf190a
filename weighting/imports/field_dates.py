"""Check and word the dates of an import's fieldwork, each known to the year, month or day."""

import re
from datetime import date

from studies.errors import Refused

_ISO = re.compile(r"[12][0-9]{3}(-[0-9]{2}){0,2}")
_FORMATS = ("{0.year}", "{0:%B} {0.year}", "{0.day} {0:%B} {0.year}")


def check(first: str, last: str, today: date) -> None:
    """Refuse dates of fieldwork that are incomplete, in the future or out of order.

    Both may be empty, where nobody knows them.
    """
    if not (first or last):
        return
    if not (first and last):
        raise Refused("Give both the start and the end of the fieldwork, or neither.")
    if max(_earliest_day(first), _earliest_day(last)) > today:
        raise Refused("The fieldwork cannot lie in the future.")
    if first[: len(last)] > last[: len(first)]:
        raise Refused("The fieldwork cannot end before it starts.")


def period(first: str, last: str) -> str:
    """Word the period, as in "April 2016 to 2018". It is empty where the dates are unknown."""
    ends = dict.fromkeys(filter(None, (first, last)))
    return " to ".join(_FORMATS[end.count("-")].format(_earliest_day(end)) for end in ends)


def _earliest_day(text: str) -> date:
    try:
        return date.fromisoformat(f"{text}-01-01"[:10] if _ISO.fullmatch(text) else "")
    except ValueError:
        raise Refused(
            f"“{text[:40]}” is no date. Write a year, month or day: 2016, 2016-04 or 2016-04-25."
        ) from None
