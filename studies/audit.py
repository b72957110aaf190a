"""The audit trail. Call `record` inside the transaction that makes the change."""

from typing import Any

from studies.models import AuditEntry, Study, User


def record(action: str, subject: object, *, study: Study, by: User | None, **detail: Any) -> None:
    AuditEntry.objects.create(
        study=study, actor=by, who=str(by or ""), action=action, subject=str(subject), detail=detail
    )


def record_of_staff(action: str, user: User, *, by: User | None, **detail: Any) -> None:
    """Record a change to an account in each study where it has a role."""
    for study in Study.objects.filter(memberships__user=user).distinct():
        record(action, user, study=study, by=by, **detail)
