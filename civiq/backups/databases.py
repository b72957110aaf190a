"""Copy the site's database to and from one SQLite file."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.models import (
    BooleanField,
    CharField,
    Field,
    FloatField,
    ForeignKey,
    IntegerField,
    JSONField,
    Model,
    TextField,
)
from django.db.models.functions import Cast

from civiq.home import DATABASE
from civiq.site_check import sqlite_file
from studies.audit_trail import triggers
from studies.errors import Refused
from surveys.sql import marks

_FILE = "file"
_COPYING = "Copying the database"
_ROWS_AT_ONCE = 2000
_ALIKE_IN_BOTH = (BooleanField, CharField, FloatField, IntegerField, TextField)
_FOREIGN_KEYS = """
SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid)
FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY(%s::regclass[])
"""

Row = tuple[Any, ...]
# It takes a stage, and its steps done and in all, which are 0 where they are not counted.
Progress = Callable[[str, int, int], None]


def unseen(stage: str, done: int, total: int) -> None:
    """Show no progress."""


def snapshot(path: Path, progress: Progress = unseen) -> None:
    """Copy the database to a SQLite file as it was at one moment, without its sessions.

    No writer waits for this.
    """
    progress(_COPYING, 0, 0)
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(path)])
    else:
        migrator = MigrationExecutor(connection)
        if migrator.migration_plan(migrator.loader.graph.leaf_nodes()):
            raise Refused("An older civiq wrote this database; back it up with that version.")
        with attached(path):
            call_command("migrate", database=_FILE, verbosity=0)
            with transaction.atomic(), connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                _copy(DEFAULT_DB_ALIAS, _FILE, progress)
    with closing(sqlite3.connect(path)) as copy, copy:
        # With the secret key beside them, sessions would sign their reader in.
        copy.execute("PRAGMA secure_delete=ON")
        copy.execute("DELETE FROM django_session")


def load_into_postgresql(path: Path, progress: Progress = unseen) -> None:
    """Replace every row of the site's database, which is migrated, or none."""
    with attached(path):
        _copy(_FILE, DEFAULT_DB_ALIAS, progress)


def files_of(path: Path) -> list[Path]:
    """Return a SQLite file together with its journals, or those of them that exist."""
    named = (Path(f"{path}{ending}") for ending in ("", "-wal", "-shm", "-journal"))
    return [file for file in named if file.exists()]


def drop(*, sparing: set[str]) -> None:
    """Undo the founding of a database. On a server, the tables that it had before are spared."""
    if file := sqlite_file():
        connection.close()
        for each in files_of(file):
            each.unlink()
        return
    with transaction.atomic(), connection.cursor() as cursor:
        for table in set(connection.introspection.table_names()) - sparing:
            cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)} CASCADE")
        cursor.execute("DROP FUNCTION IF EXISTS audit_refuse")


def work_done(path: Path) -> dict[str, int]:
    """Count what people have put into a SQLite file of any release; nothing if it is unreadable."""
    counted = {
        "respondents": "surveys_respondent",
        "answers": "surveys_answer WHERE status <> 'pending'",
        "coin entries": "coins_entry",
        "audit entries": "studies_auditentry",
    }
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True)) as file:
            return {
                what: file.execute(f"SELECT COUNT(*) FROM {rows}").fetchone()[0]
                for what, rows in counted.items()
            }
    except sqlite3.DatabaseError:
        return {}


def fault_in(path: Path) -> str:
    """Return what is wrong with the file, or "" if nothing is."""
    try:
        with closing(sqlite3.connect(path)) as copy:
            # Both checks look up random keys, for which the usual 2 MB of pages are far too few.
            copy.execute("PRAGMA cache_size=-64000")
            (found,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
            dangling = copy.execute("PRAGMA foreign_key_check").fetchone()
    except sqlite3.DatabaseError as error:
        return str(error)
    if found != "ok":
        return " ".join(found.split())
    return f"a row of {dangling[0]} refers to one that is missing" if dangling else ""


def require_unused(home: Path) -> None:
    """Refuse while another program, or a site in another folder, has the database open."""
    file = sqlite_file()
    if file:
        connection.close()
    is_used = any(_is_open(path) for path in {file, home / DATABASE} if path and path.exists())
    if is_used or (file is None and _has_other_clients()):
        raise Refused("The database is in use. Stop the server and its workers first.")


def _has_other_clients() -> bool:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
            " AND usename IS NOT NULL AND pid <> pg_backend_pid()"
            " AND coalesce(backend_type, 'client backend') = 'client backend'"
        )
        return cursor.fetchone() is not None


def _is_open(path: Path) -> bool:
    """Tell whether another connection has a SQLite file open.

    Only a sole connection can lock a file in WAL mode for itself.
    """
    try:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as file:
            file.execute("PRAGMA locking_mode=EXCLUSIVE")
            file.execute("BEGIN EXCLUSIVE")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


@contextmanager
def attached(path: Path) -> Iterator[str]:
    """Open a SQLite file beside the site's database, and yield its alias."""
    file = {"ENGINE": "django.db.backends.sqlite3", "NAME": path}
    connections.settings[_FILE] = connections.configure_settings({DEFAULT_DB_ALIAS: file})[
        "default"
    ]
    try:
        yield _FILE
    finally:
        connections[_FILE].close()
        del connections[_FILE], connections.settings[_FILE]


def _copy(source: str, target: str, progress: Progress) -> None:
    """Replace every row of `target`. Both must have had all migrations."""
    into, models = connections[target], apps.get_models(include_auto_created=True)
    tables = [model._meta.db_table for model in models]
    done, total = 0, sum(model._base_manager.using(source).count() for model in models)
    with transaction.atomic(target), into.cursor() as cursor:
        triggers.remove(target)
        for statement in into.ops.sql_flush(no_style(), tables):
            cursor.execute(statement)
        with _checked_afterwards(into, tables):
            for model in models:
                for rows in _rows(model, source, into):
                    _insert(model, rows, into)
                    progress(_COPYING, done := done + len(rows), total)
        for statement in into.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        triggers.install(target)


@contextmanager
def _checked_afterwards(into: BaseDatabaseWrapper, tables: list[str]) -> Iterator[None]:
    """Check the rows that the block inserts, once it is over. This needs a transaction.

    PostgreSQL checks a new foreign key with one join, and one that stands with a query a row.
    """
    with into.cursor() as cursor:
        keys = []
        if into.vendor == "postgresql":
            cursor.execute(_FOREIGN_KEYS, [tables])
            keys = cursor.fetchall()
        for table, name, _ in keys:
            cursor.execute(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
        yield
        into.check_constraints()  # PostgreSQL alters no table while checks are pending.
        for table, name, definition in keys:
            cursor.execute(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")


def _rows(model: type[Model], source: str, into: BaseDatabaseWrapper) -> Iterator[list[Row]]:
    """Yield a table's rows in batches, as `into` stores them."""
    fields = model._meta.concrete_fields
    columns = [
        Cast(field.attname, TextField()) if isinstance(field, JSONField) else field.attname
        for field in fields
    ]
    # By their random keys, so that the copy does not keep the order in which people came.
    stored = model._base_manager.using(source).order_by("pk").values_list(*columns)
    rows = stored.iterator(_ROWS_AT_ONCE)
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        cells = zip(fields, zip(*batch, strict=True), strict=True)
        yield list(zip(*(_prepared(*column, into) for column in cells), strict=True))


def _prepared(field: "Field[Any, Any]", cells: Row, into: BaseDatabaseWrapper) -> Iterable[Any]:
    """Return a column's cells as `into` stores them."""
    if isinstance(field, JSONField):
        # SQLite compares JSON as text, so it must be spelt as Django spells it.
        spelt = {text: text and json.dumps(json.loads(text)) for text in set(cells)}
        return map(spelt.get, cells)
    if isinstance(field.target_field if isinstance(field, ForeignKey) else field, _ALIKE_IN_BOTH):
        return cells
    return (field.get_db_prep_save(cell, into) for cell in cells)


def _insert(model: type[Model], rows: list[Row], into: BaseDatabaseWrapper) -> None:
    names = [into.ops.quote_name(str(field.column)) for field in model._meta.concrete_fields]
    table = f"{into.ops.quote_name(model._meta.db_table)} ({', '.join(names)})"
    with into.cursor() as cursor:
        if into.vendor == "sqlite":
            cursor.executemany(f"INSERT INTO {table} VALUES ({marks(names)})", rows)
            return
        with into.wrap_database_errors, cursor.copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
