"""Write in short transactions with pauses between, so that live respondents' saves go on."""

import time
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from threading import Event

from django.db import connection

from studies import jobs
from studies.models import Job
from surveys import sql

# The size of the first batch. Later ones take about `BATCH_SECONDS`, however fast the disk is.
ANSWERS_AT_ONCE = 2_000
BATCH_SECONDS = 0.6
# A person's own rows cost about as much as this many answers.
ANSWERS_A_PERSON = 10
# This keeps a batch's keys well within the 32,766 parameters that SQLite has taken since 3.32.
MOST_PEOPLE = 3_000
# Longer than SQLite's longest sleep between tries for its lock, so that a waiting save gets in.
PAUSE_SECONDS = 0.12
# If one does, others wait behind it, and the pause grows by this share of the batch's time.
BACKLOG_SHARE = 0.1
# Between two turns of saves, a busy server may draw pages for nearly this long and write nothing.
PAGES_SECONDS = 0.05
# The pause goes on while saves follow each other more closely than this, but not for ever.
QUIET_SECONDS = 0.01
LONGEST_PAUSE_SECONDS = 1
TURN_SECONDS = 60
# The log is copied while the next batch runs, but after this many batches the job waits for that.
BATCHES_IN_LOG = 4
_MOST_COPIES = 100

# Keys are random, so a batch changes pages all over the file. These settings keep the pages in
# memory until the commit, and leave it to `_copy_log` to copy them out of the write-ahead log.
_PRAGMAS = {"cache_size": -128_000, "wal_autocheckpoint": 0}


def batches(job: Job, doing: str, answers: Mapping[int, int], total: int) -> Iterator[list[int]]:
    """Yield some people at a time, pausing and reporting progress between batches.

    `answers` gives each person's number of answers.
    """
    is_over, waiting, room = jobs.turn(TURN_SECONDS), deque(answers.items()), ANSWERS_AT_ONCE
    number, others_copy = 0, Event()
    with _for_large_transactions(), ThreadPoolExecutor(1) as thread:
        while waiting:
            number += 1
            jobs.report(job, doing, done=total - len(waiting), total=total)
            batch, size = _take(waiting, room)
            began = time.perf_counter()
            yield batch
            took = time.perf_counter() - began
            # A batch is at most four times the last, since a small one says little about the speed.
            room = int(size * BATCH_SECONDS / max(took, BATCH_SECONDS / 4))
            if waiting and not job.is_command and is_over():
                raise jobs.GaveWay
            # Whatever the caller writes next would prolong a long last batch.
            if waiting or took > PAUSE_SECONDS:
                copying = thread.submit(_copy_log_in_thread, others_copy) if _owns_log() else None
                _pause(took, others_copy)
                # The log starts afresh only if nothing in it is left to copy.
                if copying and number % BATCHES_IN_LOG == 0:
                    copying.result()
                    _copy_log(others_copy)


def _take(waiting: deque[tuple[int, int]], room: int) -> tuple[list[int], int]:
    """Take at least one person off the queue, and return their keys and their size in answers."""
    batch: list[int] = []
    size = 0
    while waiting and len(batch) < MOST_PEOPLE and (not batch or size + waiting[0][1] <= room):
        person, count = waiting.popleft()
        batch.append(person)
        size += count + ANSWERS_A_PERSON
    return batch, size


def _pause(after_seconds: float, others_copy: Event) -> None:
    """Let others write. A save that still waits at the end has to wait for a second batch."""
    began, version = time.perf_counter(), _version()
    backlog_ends = began + PAUSE_SECONDS + after_seconds * BACKLOG_SHARE
    time.sleep(max(0, PAUSE_SECONDS - QUIET_SECONDS))
    while time.perf_counter() < began + LONGEST_PAUSE_SECONDS:
        is_held_up, asked = others_copy.is_set(), time.perf_counter()
        is_quiet = not (_others_write() or is_held_up)
        now = time.perf_counter()
        if now - asked > 2 * QUIET_SECONDS:  # The server is so busy that it takes whole turns.
            backlog_ends = max(backlog_ends, now + PAGES_SECONDS)
        if is_quiet and (_version() == version or now >= backlog_ends):
            return


def _others_write() -> bool:
    """Wait for a moment, and say whether another connection wrote to SQLite's file meanwhile."""
    before = _version()
    time.sleep(QUIET_SECONDS)
    if not _owns_log():
        return False
    # The server stores saves in turns, and one that is under way has changed nothing yet.
    with sql.writing():
        return _version() != before


def _version() -> int:
    """Return a number that changes whenever another connection commits to SQLite's file."""
    return sql.rows("PRAGMA data_version")[0][0] if connection.vendor == "sqlite" else 0


def _copy_log(others_copy: Event) -> None:
    """Copy the log into the database, which stops no writer.

    SQLite flushes the copy to disk only if nobody wrote meanwhile. Unless it is tried again at
    once, that falls to the server's next commit, and all its requests wait. `others_copy` is set
    while that happens all the same.
    """
    for _ in range(_MOST_COPIES if _owns_log() else 0):
        before = _version()
        if sql.rows("PRAGMA wal_checkpoint(PASSIVE)")[0][0]:
            others_copy.set()
            time.sleep(QUIET_SECONDS)
            others_copy.clear()
        elif _version() == before:
            return


def _copy_log_in_thread(others_copy: Event) -> None:
    with closing(connection):
        _copy_log(others_copy)


@contextmanager
def _for_large_transactions() -> Iterator[None]:
    usual = {name: sql.rows(f"PRAGMA {name}")[0][0] for name in _PRAGMAS if _owns_log()}
    for name in usual:
        sql.run(f"PRAGMA {name}={_PRAGMAS[name]}")
    try:
        yield
    finally:
        for name, value in usual.items():
            sql.run(f"PRAGMA {name}={value}")
    _copy_log(Event())


def _owns_log() -> bool:
    return connection.vendor == "sqlite" and not connection.in_atomic_block
