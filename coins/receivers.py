"""Close a study's desks when the study closes."""

from typing import Any

from django.db import transaction
from django.dispatch import receiver

from coins import rules
from studies import closing
from studies.models import Study, User


@receiver(closing.closed)
def close_desks(study: Study, by: User | None, **_: Any) -> None:
    # Afterwards, since no rollback would bring the key for ID numbers back.
    transaction.on_commit(lambda: rules.close(study=study, by=by))
