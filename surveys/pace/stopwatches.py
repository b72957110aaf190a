"""Time each block on the server, from its handing out to the receipt of its answers.

Nothing that a phone says about time is used. A person reads one block at a time, so the seconds
that one block needs are used up for all the others in their hands: five blocks that were handed
out together need five blocks' time, however they come back.

Two sums are kept. Only answered questions count toward a rush, since a skip needs no reading.
Every question counts toward the wait for coins, so that answering is never slower than skipping.

Call these with the survey locked.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from django.utils import timezone

from surveys import keys, sql
from surveys.pace import coin_waits
from surveys.pace.reading_time import least_seconds

_START = """
INSERT INTO surveys_stopwatch (id, respondent_id, started_at, read_elsewhere, paid_elsewhere)
VALUES (%s, %s, %s, 0, %s)
"""
# A start in the future means that the clock was put back, which says nothing about anyone.
_RUNNING = """
SELECT s.id, s.started_at, s.read_elsewhere, s.paid_elsewhere, r.id, i.kind, a.status
FROM surveys_stopwatch s LEFT JOIN surveys_rush r ON r.block_id = s.id
LEFT JOIN surveys_answer a ON a.block_id = s.id AND (a.status = 'answered' OR %s)
LEFT JOIN items_item i ON i.id = a.item_id
WHERE s.respondent_id = %s AND s.started_at <= %s AND (%s OR s.id = %s OR a.id IS NOT NULL)
"""
_RUSH = "INSERT INTO surveys_rush (id, block_id) VALUES (%s, %s)"
_NO_RUSH = "DELETE FROM surveys_rush WHERE block_id = %s"
_USE_UP = "UPDATE surveys_stopwatch SET read_elsewhere = %s, paid_elsewhere = %s WHERE id = %s"


@dataclass
class _Timed:
    """Hold one block that is being timed. Its times are seconds from now, negative in the past."""

    started: float
    read_from: float
    paid_from: float
    is_rushed: bool
    asked: list[str] = field(default_factory=list)  # kinds
    answered: list[str] = field(default_factory=list)


def start(block_id: int, key: int) -> None:
    """Start timing a block that has just been handed out, whether or not it is opened yet.

    `key` is its respondent's. Its coins queue behind any that are waiting.
    """
    now = timezone.now()
    owed = max(coin_waits.seconds_left(key, now), default=0)
    sql.run(_START, block_id, key, sql.moment(now), owed)


def stop(block_id: int) -> None:
    """Forget when a block was handed out."""
    sql.run("DELETE FROM surveys_stopwatch WHERE id = %s", block_id)


def judge(block_id: int, *, key: int, is_finishing: bool) -> None:
    """Judge a block by the answers stored so far, and stop timing it if it is finishing.

    `key` is its respondent's. The latest judgement stands, so one stray tap as the page opens is
    forgotten once the rest has been answered at a human pace.
    """
    now = timezone.now()
    timed = _running(block_id, key, now, with_unanswered=is_finishing)
    block = timed.get(block_id)
    is_rushed = block is not None and bool(block.answered) and _read_by(timed.values()) > 0
    if block is None or (block.is_rushed and not is_rushed):
        sql.run(_NO_RUSH, block_id)
    elif is_rushed and not block.is_rushed:
        sql.run(_RUSH, keys.random_key(), block_id)
    if is_finishing:
        stop(block_id)
        if block is not None:
            _settle(timed.pop(block_id), timed, key, now)


def _running(block_id: int, key: int, now: datetime, *, with_unanswered: bool) -> dict[int, _Timed]:
    """Return this block and the person's others, less any with no answer unless they are wanted."""
    timed: dict[int, _Timed] = {}
    found = sql.rows(_RUNNING, with_unanswered, key, sql.moment(now), with_unanswered, block_id)
    for pk, started_at, read, paid, rush, kind, status in found:
        if pk not in timed:
            started = (started_at.replace(tzinfo=UTC) - now).total_seconds()
            timed[pk] = _Timed(started, started + read, started + paid, rush is not None)
        if kind:
            timed[pk].asked.append(kind)
        if status == "answered":
            timed[pk].answered.append(kind)
    return timed


def _read_by(blocks: Iterable[_Timed]) -> float:
    """Return the earliest that anyone could have given the answers to all these blocks."""
    end = -math.inf
    for block in sorted(blocks, key=lambda block: block.read_from):
        if block.answered:
            end = max(end, block.read_from) + least_seconds(block.answered)
    return end


def _settle(block: _Timed, others: dict[int, _Timed], key: int, now: datetime) -> None:
    """Make a finished block's coins wait if they are early, and use up its time for the others."""
    read_by = min(_read_by([block]), 0)
    paid_by = block.paid_from + least_seconds(block.asked)
    if paid_by > 0:
        coin_waits.hold(key, until=now + timedelta(seconds=paid_by))
    used_up = (
        (
            max(read_by, each.read_from) - each.started,
            max(paid_by, each.paid_from) - each.started,
            pk,
        )
        for pk, each in others.items()
    )
    sql.run_each(_USE_UP, used_up)
