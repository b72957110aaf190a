"""Django's `migrate`, which makes the tables of an empty database straight from the models.

Replaying the migrations would give the same tables and take ten times as long, since Django
rebuilds every related model after each operation. `tests/studies/test_migrate.py` compares the two.
"""

from typing import Any

from django.apps import apps
from django.core.management.commands import migrate
from django.core.management.sql import emit_post_migrate_signal
from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor

# Each of these asks for something other than the latest tables.
_OTHER_WISHES = ("app_label", "fake", "fake_initial", "plan", "check_unapplied", "prune")


class Command(migrate.Command):
    def handle(self, *args: Any, **options: Any) -> None:
        connection = connections[options["database"]]
        if any(options[name] for name in _OTHER_WISHES) or not _is_empty(connection):
            super().handle(*args, **options)
            return
        _create_tables(connection)
        emit_post_migrate_signal(options["verbosity"], options["interactive"], connection.alias)


def _is_empty(connection: BaseDatabaseWrapper) -> bool:
    ours = {"django_migrations", *connection.introspection.django_table_names()}
    return ours.isdisjoint(connection.introspection.table_names())


def _create_tables(connection: BaseDatabaseWrapper) -> None:
    """Create every table and record every migration as applied, in one transaction.

    A `RunPython` that adds something which no model describes, such as a trigger, is run too if it
    has `hints={"is_schema": True}`. Other hand-written operations only change rows.
    """
    executor = MigrationExecutor(connection)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    with connection.schema_editor() as editor:
        editor.create_model(executor.recorder.Migration)
        for model in apps.get_models():
            editor.create_model(model)
        for migration, _ in plan:
            for operation in migration.operations:
                if getattr(operation, "hints", {}).get("is_schema"):
                    operation.code(apps, editor)  # type: ignore[attr-defined]
            executor.record_migration(migration)
        executor.check_replacements()
