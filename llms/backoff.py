"""Work out how long to wait before another try."""

import random
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from time import time

_FIRST_WAIT = 0.5
_LONGEST_WAIT = 30.0
LONGEST_RETRY_AFTER = 120.0  # A server that asks for more ends the run, which the cache resumes.


def backoff(attempt: int) -> float:
    return min(_FIRST_WAIT * 2.0 ** min(attempt, 32), _LONGEST_WAIT) * random.uniform(0.75, 1)


def retry_after(headers: Mapping[str, str]) -> float:
    """Return the seconds that `Retry-After` asks for, or 0.

    The header holds a number or a date (RFC 9110, 10.2.3).
    """
    asked = headers.get("retry-after", "")
    try:
        return max(0.0, float(asked))
    except ValueError:
        until = _moment(asked)
    # The server's own clock is the one that its date refers to.
    return max(0.0, until - (_moment(headers.get("date", "")) or time()))


def _moment(date: str) -> float:
    parts = parsedate_tz(date)
    try:
        return mktime_tz(parts) if parts else 0
    except (ValueError, OverflowError):
        return 0
