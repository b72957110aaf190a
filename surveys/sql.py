"""Provide plain SQL for the few statements that run for every answer and block.

Building a query costs the ORM ten times what running one of these costs the database.
"""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import datetime
from functools import cache
from itertools import islice
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, transaction
from django.db.models import Model

_one_writer = threading.Lock()


def rows(statement: str, *values: Any) -> list[tuple[Any, ...]]:
    """Run a query, and return all its rows."""
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchall()


def run(statement: str, *values: Any) -> int:
    """Run a statement, and return how many rows it changed."""
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.rowcount


def run_each(statement: str, values: Iterable[Sequence[Any]]) -> None:
    """Run a statement once for each list of values."""
    if listed := list(values):
        with connection.cursor() as cursor:
            cursor.executemany(statement, listed)


def marks(values: Iterable[object]) -> str:
    """Return the placeholders of an IN list."""
    return ", ".join("%s" for _ in values) or "NULL"


def moment(time: datetime) -> object:
    """Return a time as the database stores it."""
    return connection.ops.adapt_datetimefield_value(time)


def instances(models: tuple[type[Model], ...], source: str, *values: Any) -> list[Any]:
    """Build one of each model from the first row of `SELECT their columns FROM source`.

    The list is empty if there is no such row.
    """
    found = rows(f"SELECT {_columns(models)} FROM {source}", *values)
    if not found:
        return []
    cells = iter(found[0])
    return [_instance(model, cells) for model in models]


@contextmanager
def writing() -> Iterator[None]:
    """Open a transaction for which this process's threads queue.

    Left to SQLite, they would poll for its one write lock, with ever longer sleeps in between.
    """
    queues = connection.vendor == "sqlite" and not connection.in_atomic_block
    with _one_writer if queues else nullcontext(), transaction.atomic():
        yield


def lock_survey(study_id: int) -> None:
    """Lock a study's survey, so that one transaction at a time hands out or ends its blocks.

    SQLite needs no lock, since it has only one writer.
    """
    if connection.features.has_select_for_update:
        run("SELECT 1 FROM surveys_survey WHERE study_id = %s FOR UPDATE", study_id)


def empty_log() -> None:
    """Empty SQLite's write-ahead log, which would keep deleted pages for a while.

    This waits for no reader.
    """
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        run("PRAGMA busy_timeout=200")
        run("PRAGMA wal_checkpoint(TRUNCATE)")
        run(f"PRAGMA busy_timeout={1000 * connection.settings_dict['OPTIONS']['timeout']:d}")


@cache
def _columns(models: tuple[type[Model], ...]) -> str:
    return ", ".join(
        f'{model._meta.db_table}."{field.column}"'
        for model in models
        for field in model._meta.concrete_fields
    )


@cache
def _converters(model: type[Model]) -> list[tuple[int, Any, Any]]:
    """Return what the ORM would apply to each column, such as the decoding of JSON."""
    columns = [field.cached_col for field in model._meta.concrete_fields]
    return [
        (place, column, convert)
        for place, column in enumerate(columns)
        for convert in connection.ops.get_db_converters(column)
        + column.get_db_converters(connection)
    ]


def _instance(model: type[Model], cells: Iterator[Any]) -> Model:
    names = [field.attname for field in model._meta.concrete_fields]
    own = list(islice(cells, len(names)))
    for place, column, convert in _converters(model):
        own[place] = convert(own[place], column, connection)
    return model.from_db(DEFAULT_DB_ALIAS, names, own)
