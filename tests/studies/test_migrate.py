"""An empty database gets the very tables that replaying the migrations gives."""

import re
from contextlib import contextmanager
from io import StringIO

import pytest
from django.core.management import call_command
from django.core.management.commands import migrate as djangos
from django.db import connection, connections

from studies.audit_trail import triggers

POSTGRESQL = """
    SELECT concat_ws(' ', table_name, column_name, udt_name, character_maximum_length,
        numeric_precision, numeric_scale, is_nullable, column_default, is_identity, collation_name,
        generation_expression)
    FROM information_schema.columns WHERE table_schema = 'public'
        -- Django's own migration gives this key another width than its model does.
        AND (table_name, column_name) <> ('auth_group_permissions', 'id')
    UNION SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
    UNION SELECT concat_ws(' ', conrelid::regclass, pg_get_constraintdef(oid))
    FROM pg_constraint WHERE connamespace = 'public'::regnamespace
    UNION SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal
"""
ROWS = (
    "SELECT app, name FROM django_migrations",
    "SELECT app_label, model FROM django_content_type",
    "SELECT codename, name FROM auth_permission",
)


@pytest.fixture
def empty(transactional_db, tmp_path):
    """Return a context in which the default database is a new, empty one."""

    @contextmanager
    def swapped():
        usual = connections["default"]
        is_file, name = usual.vendor == "sqlite", f"empty_{tmp_path.name[-12:].lower()}"
        if not is_file:
            usual.cursor().execute(f"CREATE DATABASE {name}")
        connections["default"] = new = usual.copy()
        new.settings_dict["NAME"] = tmp_path / name if is_file else name
        try:
            yield
        finally:
            new.close()
            connections["default"] = usual
            if is_file:
                (tmp_path / name).unlink()
            else:
                usual.cursor().execute(f"DROP DATABASE {name}")

    return swapped


def contents():
    """Describe the schema, but for the order of columns, with Django's books and any other rows."""
    with connection.cursor() as cursor:

        def rows(query):
            cursor.execute(query)
            return cursor.fetchall()

        found = {row for query in ROWS for row in rows(query)}
        for table in connection.introspection.table_names():
            found.add((table, *rows(f"SELECT COUNT(*) FROM {table}")))
        if connection.vendor == "postgresql":
            return found | set(rows(POSTGRESQL))
        for name, sql in rows("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL"):
            parts = re.split(r', (?="\w+" [a-z]|CONSTRAINT )|^CREATE TABLE "\w+" \(|\)$', sql)
            found |= {(name, part) for part in parts}
        return found


def test_the_models_give_what_the_migrations_give(empty):
    with empty():
        call_command("migrate", verbosity=0)
        made = contents()
        assert triggers.installed()
    with empty():
        call_command(djangos.Command(), verbosity=0)
        assert made == contents()


def test_asking_for_the_plan_or_for_one_app_makes_no_other_table(empty):
    with empty():
        call_command("migrate", plan=True, stdout=(plan := StringIO()))
        assert "studies.0001_initial" in plan.getvalue()
        assert not connection.introspection.table_names()
        call_command("migrate", "sessions", verbosity=0)
        assert connection.introspection.table_names() == ["django_migrations", "django_session"]
