"""Let a respondent's coins come no faster than their blocks could be read. None is ever lost."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime

from django.utils import timezone

from surveys import keys, sql

_HOLD = """
INSERT INTO surveys_coinwait (id, holder, ends_at, study_id)
SELECT %s, id, %s, study_id FROM surveys_respondent WHERE id = %s
"""


@dataclass(frozen=True)
class Credit:
    """Hold how many of a respondent's finished blocks are paid for, and how many still wait."""

    credited: int
    waiting: int
    seconds_left: int  # until none waits


def credit_of(key: int, *, finished: int) -> Credit:
    """Split the `finished` blocks of the respondent with this key, who may have withdrawn.

    Count them before calling, so that a block which is finished meanwhile is not credited early.
    """
    waits = seconds_left(key, timezone.now())[:finished]
    return Credit(finished - len(waits), len(waits), math.ceil(max(waits, default=0)))


def seconds_left(key: int, now: datetime) -> list[float]:
    """Return how long each of a respondent's running waits still lasts."""
    statement = "SELECT ends_at FROM surveys_coinwait WHERE holder = %s AND ends_at > %s"
    ends = sql.rows(statement, key, sql.moment(now))
    return [(end.replace(tzinfo=UTC) - now).total_seconds() for (end,) in ends]


def hold(key: int, *, until: datetime) -> None:
    """Make the coins of one of a respondent's blocks wait."""
    sql.run(_HOLD, keys.random_key(), sql.moment(until), key)
