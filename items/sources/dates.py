"""Read a column of dates, however they are spelt."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta

from dateutil import parser

from tabular.messages import quoted

_YEAR_LAST = re.compile(r"(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d{4}|\d\d)(?:[ ,T]+\d\d?:\d\d.*)?")
_YEAR_FIRST = re.compile(r"\d{4}(?:\D|\d{4}(?:\D|$))")
# A spreadsheet saves a date that has lost its format as a count of days.
_DAY_COUNT = re.compile(r"(\d{5})(?:[.,]\d+)?")
_DAY_ZERO = date(1899, 12, 30)
_MONTH_NAME = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_NONE = {"", "-", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "n.d.", "undated", "unknown"}
_LONGEST = 60
_ADVICE = "write it like 2021-01-26, or leave it blank"


class BadDate(Exception):
    def __init__(self, row: int, cell: str, reason: str) -> None:
        super().__init__(f"the date {quoted(cell)} {reason}")
        self.row = row


def parse_dates(cells: Mapping[int, str], today: date) -> dict[int, date | None]:
    """Return the date in each cell, by row, or None where there is none.

    One order of day and month holds for the whole column, so any clear cell settles it.
    """
    plain = {row: " ".join(cell.replace("–", "-").split()) for row, cell in cells.items()}
    day_first = _is_day_first(plain)
    dates: dict[int, date | None] = dict.fromkeys(cells)
    for row, cell in plain.items():
        if cell.lower() in _NONE:
            continue
        day = dates[row] = _parse(cell, day_first, today)
        if day is None:
            raise BadDate(row, cell, f"is not a whole date with day, month and year; {_ADVICE}")
        if is_ahead(day, today):
            raise BadDate(row, cell, "is in the future")
    return dates


def is_ahead(day: date, today: date) -> bool:
    """Tell whether a date is later than tomorrow.

    It may be tomorrow already where the source was published.
    """
    return day > today + timedelta(days=1)


def _is_day_first(cells: Mapping[int, str]) -> bool:
    settled: dict[bool, int] = {}
    doubtful = []
    for row, cell in cells.items():
        if match := _YEAR_LAST.fullmatch(cell):
            low, high = sorted((int(match[1]), int(match[2])))
            if 0 < low <= 12 < high <= 31:
                settled.setdefault(int(match[1]) == high, row)
            elif 0 < low < high <= 12:
                doubtful.append(row)
    if len(settled) > 1:
        first, second = settled.values()
        reason = f"has day and month in another order than row {first}; use one order throughout"
        raise BadDate(second, cells[second], reason)
    if doubtful and not settled:
        reason = "could have the day or the month first, and no other row settles it"
        raise BadDate(doubtful[0], cells[doubtful[0]], f"{reason}; write it like 2021-01-26")
    return True in settled


def _parse(cell: str, day_first: bool, today: date) -> date | None:
    with suppress(ValueError, ArithmeticError):
        if match := _YEAR_LAST.fullmatch(cell):
            first, second, year = map(int, match.groups())
            if len(match[3]) == 2:
                year = today.year - (today.year - year) % 100
            return date(year, second, first) if day_first else date(year, first, second)
        if match := _DAY_COUNT.fullmatch(cell):
            return _DAY_ZERO + timedelta(days=int(match[1]))
        if len(cell) <= _LONGEST and (_YEAR_FIRST.match(cell) or _MONTH_NAME.search(cell)):
            return _parse_spelt_out(cell, today)
    return None


def _parse_spelt_out(cell: str, today: date) -> date | None:
    # The parser fills a missing part from its default, so two defaults give the gap away.
    one, other = (
        parser.parse(cell, default=default, ignoretz=True).date()
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if one != other:
        return None
    if _YEAR_FIRST.match(cell) and not _MONTH_NAME.search(cell):
        # It would also read 2021-13-01 as the 13th of January.
        month = re.match(r"\d{4}\D*(\d\d?)", cell)
        return one if month and int(month[1]) == one.month else None
    is_year_guessed = str(one.year) not in cell
    return one.replace(year=one.year - 100) if is_year_guessed and one.year > today.year else one
