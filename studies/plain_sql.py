"""Provide plain SQL for the few statements that run for every answer and block.

Building a query costs the ORM ten times what running one of these costs the database.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache, lru_cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Model
from django.db.models.base import ModelState

M = TypeVar("M", bound=Model)


def database() -> BaseDatabaseWrapper:
    """Return this thread's connection. `django.db.connection` finds it again for each attribute."""
    return connections[DEFAULT_DB_ALIAS]


def rows(statement: str, *values: Any) -> list[tuple[Any, ...]]:
    """Run a query, and return all its rows."""
    cursor = _cursor()
    cursor.execute(statement, values)
    with cursor.db.wrap_database_errors:
        return cursor.cursor.fetchall()


def run(statement: str, *values: Any) -> int:
    """Run a statement, and return how many rows it changed."""
    cursor = _cursor()
    cursor.execute(statement, values)
    if cursor.cursor.description:
        cursor.fetchall()
    return cursor.cursor.rowcount


def run_each(statement: str, values: Iterable[Sequence[Any]]) -> None:
    """Run a statement once for each list of values."""
    if listed := list(values):
        _cursor().executemany(statement, listed)


def marks(values: Iterable[object]) -> str:
    """Return the placeholders of an IN list."""
    return ", ".join(["%s" for _ in values]) or "NULL"


def moment(time: datetime) -> object:
    """Return a time as the database stores it."""
    return database().ops.adapt_datetimefield_value(time)


def instances(models: tuple[type[Model], ...], source: str, *values: Any) -> list[Any]:
    """Build one of each model from the first row of `SELECT their columns FROM source`.

    The list is empty if there is no such row.
    """
    found = rows(f"SELECT {columns(*models)} FROM {source}", *values)
    if not found:
        return []
    cells = iter(found[0])
    return [instance(model, cells) for model in models]


def every(model: type[M], source: str, *values: Any) -> list[M]:
    """Build the model from each row of `SELECT its columns FROM source`."""
    found = rows(f"SELECT {columns(model)} FROM {source}", *values)
    return [instance(model, iter(row)) for row in found]


@cache
def columns(*models: type[Model]) -> str:
    """Return the list of columns from which `instance` builds these models."""
    return ", ".join(
        f'{model._meta.db_table}."{field.column}"'
        for model in models
        for field in model._meta.concrete_fields
    )


def instance(model: type[M], cells: Iterator[Any]) -> M:
    """Build a model from the next of a row's cells, as unpickling would: without `__init__`."""
    names, converters = _layout(model)
    built = model.__new__(model)
    fields = vars(built)
    fields.update(zip(names, cells, strict=False))
    for name, column, convert, connection in converters:
        fields[name] = convert(fields[name], column, connection)
    built._state = ModelState()
    built._state.adding, built._state.db = False, DEFAULT_DB_ALIAS
    return built


@cache
def _layout(model: type[Model]) -> tuple[list[str], list[tuple[str, Any, Any, Any]]]:
    """Return the fields' names, and what the ORM would apply to them, such as decoding JSON."""
    connection, fields = database(), model._meta.concrete_fields
    converters = [
        (field.attname, field.cached_col, convert, connection)
        for field in fields
        for convert in connection.ops.get_db_converters(field.cached_col)
        + field.cached_col.get_db_converters(connection)
    ]
    return [field.attname for field in fields], converters


def _cursor() -> Any:
    """Return a cursor that is kept with the connection, since making one costs more than a query.

    Its rows must all be read, or SQLite would go on showing it the database as it was.
    """
    connection: Any = database()
    connection.close_if_health_check_failed()
    made_for, cursor = vars(connection).get("plain_cursor", (None, None))
    if made_for != (connection.connection, connection.queries_logged):
        cursor = connection.cursor()
        connection.plain_cursor = (connection.connection, connection.queries_logged), cursor
        if connection.vendor == "sqlite":  # Django would respell the placeholders every time.
            cursor.cursor.convert_query = lru_cache(maxsize=512)(cursor.cursor.convert_query)
    return cursor
