"""Write many rows quickly, by plain SQL.

`bulk_create` spends most of its time building SQL, lock in hand.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from operator import attrgetter
from typing import Any

from django.db import connections, models, router
from django.utils import timezone

# The database driver takes the values of all other fields as they are.
_CONVERTED = (models.JSONField, models.DateTimeField)
_VALUES_PER_STATEMENT = 10_000


def insert_rows(
    model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Insert rows of values that the database driver takes as they are."""
    connection = connections[router.db_for_write(model)]
    table, *names = map(connection.ops.quote_name, [model._meta.db_table, *columns])
    insert = f"INSERT INTO {table} ({', '.join(names)}) VALUES "
    blanks = f"({', '.join(['%s'] * len(names))})"
    remaining = iter(rows)
    with connection.cursor() as cursor:
        # One statement for many rows opens each of the table's indexes only once.
        while some := list(islice(remaining, _VALUES_PER_STATEMENT // len(names))):
            cursor.execute(insert + ", ".join([blanks] * len(some)), list(chain(*some)))


def insert_objects(model: type[models.Model], objects: Sequence[models.Model]) -> None:
    """Insert unsaved objects in their order. The caller reads their keys back."""
    connection = connections[router.db_for_write(model)]
    fields = [field for field in model._meta.fields if not field.primary_key]
    now, columns = timezone.now(), []
    for field in fields:
        if getattr(field, "auto_now_add", False):
            for each in objects:
                setattr(each, field.attname, now)
        values: Iterable[Any] = map(attrgetter(field.attname), objects)
        if isinstance(field, _CONVERTED):
            values = _once_each(partial(field.get_db_prep_save, connection=connection), values)
        columns.append(values)
    insert_rows(model, [str(field.column) for field in fields], zip(*columns, strict=True))
    for each in objects:
        each._state.adding, each._state.db = False, connection.alias


def _once_each(convert: Callable[[Any], Any], values: Iterable[Any]) -> Iterator[Any]:
    """Convert each distinct value only once, since most repeat, such as a scale."""
    converted: dict[str, Any] = {}
    for value in values:
        if (key := repr(value)) not in converted:
            converted[key] = convert(value)
        yield converted[key]


def fill_column(model: type[models.Model], column: str, by_key: Mapping[int, Any]) -> None:
    """Give each of many rows a value of its own."""
    connection = connections[router.db_for_write(model)]
    table, name = map(connection.ops.quote_name, [model._meta.db_table, column])
    with connection.cursor() as cursor:
        pairs = [(value, key) for key, value in by_key.items()]
        cursor.executemany(f"UPDATE {table} SET {name} = %s WHERE id = %s", pairs)
