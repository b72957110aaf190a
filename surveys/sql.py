"""Provide the survey's transactions and locks, beside the plain SQL that runs in them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.db import connection, transaction

from studies.plain_sql import database as database
from studies.plain_sql import every as every
from studies.plain_sql import instances as instances
from studies.plain_sql import marks as marks
from studies.plain_sql import moment as moment
from studies.plain_sql import rows as rows
from studies.plain_sql import run as run
from studies.plain_sql import run_each as run_each

_one_writer = threading.Lock()


@contextmanager
def writing(*, savepoint: bool = True) -> Iterator[None]:
    """Open a transaction for which this process's threads queue.

    Left to SQLite, they would poll for its one write lock, with ever longer sleeps in between.
    `savepoint` is as for `transaction.atomic`.
    """
    own = database()
    queues = own.vendor == "sqlite" and not own.in_atomic_block
    with _one_writer if queues else nullcontext(), transaction.atomic(savepoint=savepoint):
        yield


def lock_survey(study_id: int) -> None:
    """Lock a study's survey, so that one transaction at a time hands out or ends its blocks.

    SQLite needs no lock, since it has only one writer.
    """
    if database().features.has_select_for_update:
        run("SELECT 1 FROM surveys_survey WHERE study_id = %s FOR UPDATE", study_id)


def empty_log() -> None:
    """Empty SQLite's write-ahead log, which would keep deleted pages for a while.

    This waits for no reader.
    """
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        run("PRAGMA busy_timeout=200")
        run("PRAGMA wal_checkpoint(TRUNCATE)")
        run(f"PRAGMA busy_timeout={1000 * connection.settings_dict['OPTIONS']['timeout']:d}")
