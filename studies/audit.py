"""The audit trail. Call `record` inside the transaction that makes the change."""

from typing import Any

from studies.models import AuditEntry, Study, User


def record(action: str, subject: object, *, study: Study, by: User | None, **detail: Any) -> None:
    AuditEntry.objects.create(
        study=study, actor=by, who=str(by or ""), action=action, subject=str(subject), detail=detail
    )
