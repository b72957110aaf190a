"""The audit trail. Call `record` inside the transaction that makes the change."""

from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import Q, QuerySet

from studies.audit_trail import triggers
from studies.models import AuditEntry, Study, User


def record(action: str, subject: object, *, study: Study, by: User | None, **detail: Any) -> None:
    record_each(action, [(subject, detail)], study=study, by=by)


def record_each(
    action: str, subjects: Iterable[tuple[object, dict[str, Any]]], *, study: Study, by: User | None
) -> None:
    """Record one action on several subjects, each with its own details."""
    known = {"study": study, "actor": by, "who": str(by or ""), "action": action}
    AuditEntry.objects.bulk_create(
        AuditEntry(subject=str(subject), detail=detail, **known) for subject, detail in subjects
    )


def record_of_staff(action: str, user: User, *, by: User | None, **detail: Any) -> None:
    """Record a change to an account in each study where it has a role."""
    for study in Study.objects.filter(memberships__user=user).distinct():
        record(action, user, study=study, by=by, **detail)


def record_of_account(action: str, *, by: User, **detail: str) -> None:
    """Tell each study that relies on this account of a change in who controls it."""
    studies = Study.objects.all()
    if not by.is_superuser:
        signed = by.signatures.values("covenant__study")
        studies = studies.filter(Q(pk__in=by.memberships.values("study")) | Q(pk__in=signed))
    for study in studies:
        record(action, by, study=study, by=by, **detail)


def erase_name(entries: QuerySet[AuditEntry], user: User, *, details: Collection[str]) -> int:
    """Put a deleted account's stand-in name into entries, drop those details, and say how many.

    This is the only change that the trail ever takes. Each entry keeps its time, action and actor.
    """
    found = list(entries)
    with triggers.lifted():
        for entry in found:
            is_own = entry.actor_id == user.pk
            AuditEntry._base_manager.filter(pk=entry.pk).update(
                who=str(user) if is_own else entry.who,
                subject=str(user) if entry.action.startswith("account.") else entry.subject,
                detail={name: said for name, said in entry.detail.items() if name not in details},
            )
    return len(found)
