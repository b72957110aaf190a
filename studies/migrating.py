"""An operation for the first migration of an app. Those migrations depend on it for good."""

from collections.abc import Sequence
from typing import Any

from django.db.migrations import CreateModel
from django.db.migrations.operations.base import Operation
from django.db.migrations.state import ProjectState


class CreateTogether(Operation):
    """Create each model's table once, with the fields, constraints and indexes added after it.

    After each single operation, Django rebuilds every model that is related to it. Ours all hang on
    a study, so an empty database would take ten seconds, as would each backup of PostgreSQL.
    """

    def __init__(self, operations: Sequence[Operation]) -> None:
        self.operations = operations
        self.tables = [each for each in operations if isinstance(each, CreateModel)]

    def describe(self) -> str:
        return f"Create {len(self.tables)} models"

    def state_forwards(self, app_label: str, state: ProjectState) -> None:
        vars(state).pop("apps", None)  # A cached property, which is rebuilt when next read.
        for operation in self.operations:
            operation.state_forwards(app_label, state)

    def database_forwards(self, *arguments: Any) -> None:
        for table in self.tables:
            table.database_forwards(*arguments)

    def database_backwards(self, *arguments: Any) -> None:
        for table in reversed(self.tables):
            table.database_backwards(*arguments)
