"""The database's own refusal to change or remove an audit entry, whatever program asks."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, transaction

from studies.models import AuditEntry

TABLE = AuditEntry._meta.db_table
REFUSAL = "The audit trail never changes."

_ABORT = f"BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END"
_TRIGGERS = {
    "sqlite": {
        "audit_no_update": f"BEFORE UPDATE ON {TABLE} {_ABORT}",
        "audit_no_delete": f"BEFORE DELETE ON {TABLE} {_ABORT}",
        # INSERT OR REPLACE removes the old row without firing the trigger above.
        "audit_no_replace": (
            f"BEFORE INSERT ON {TABLE} WHEN NEW.id IN (SELECT id FROM {TABLE}) {_ABORT}"
        ),
    },
    "postgresql": {
        "audit_no_change": (
            f"BEFORE UPDATE OR DELETE OR TRUNCATE ON {TABLE} EXECUTE FUNCTION audit_refuse()"
        ),
    },
}
_FUNCTION = f"""
    CREATE OR REPLACE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN RAISE EXCEPTION '{REFUSAL}' USING ERRCODE = 'integrity_constraint_violation'; END $$
"""
_INSTALLED = {
    "sqlite": "SELECT name FROM sqlite_master WHERE type = 'trigger' AND tbl_name = %s",
    "postgresql": "SELECT tgname FROM pg_trigger WHERE tgrelid = %s::regclass AND NOT tgisinternal",
}


def install(using: str = DEFAULT_DB_ALIAS, **_: Any) -> None:
    """Create the triggers that are missing.

    This runs after every `migrate`, since SQLite drops a table's triggers when it alters the table.
    """
    connection = connections[using]
    if TABLE not in connection.introspection.table_names() or not _missing(using):
        return
    with transaction.atomic(using), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(f"LOCK TABLE {TABLE}")  # Two commands may start together.
            cursor.execute(_FUNCTION)
        for name, definition in _missing(using).items():
            cursor.execute(f"CREATE TRIGGER {name} {definition}")


def remove(using: str = DEFAULT_DB_ALIAS) -> None:
    """Drop the triggers, to replace the whole database. Install them in the same transaction."""
    connection = connections[using]
    table = f" ON {TABLE}" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for name in installed(using):
            cursor.execute(f"DROP TRIGGER {name}{table}")


@contextmanager
def lifted() -> Iterator[None]:
    """Let one transaction change entries. No other connection ever sees the triggers missing."""
    with transaction.atomic():
        remove()
        yield
        install()


def installed(using: str = DEFAULT_DB_ALIAS) -> set[str]:
    connection = connections[using]
    with connection.cursor() as cursor:
        cursor.execute(_INSTALLED[connection.vendor], [TABLE])
        return {name for (name,) in cursor.fetchall()}


def _missing(using: str) -> dict[str, str]:
    present, wanted = installed(using), _TRIGGERS[connections[using].vendor]
    return {name: definition for name, definition in wanted.items() if name not in present}
