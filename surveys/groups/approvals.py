"""Let governance decide which named groups a release may show."""

from collections.abc import Iterable

from django.db import transaction
from django.utils import timezone

from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from surveys import access, sql
from surveys.groups.definition import Definition
from surveys.groups.models import NamedGroup, groups_of

Decision = NamedGroup.Decision


def approved(study: Study, used: Iterable[Definition]) -> list[Definition]:
    """Return those of a run's groups that stand approved, exactly as the run defined them."""
    digests = {
        each.decided_digest for each in groups_of(study) if each.standing == Decision.APPROVED
    }
    return [definition for definition in used if definition.digest in digests]


def waiting(study: Study) -> list[NamedGroup]:
    return [group for group in groups_of(study) if group.standing == Decision.WAITING]


@transaction.atomic
def decide(
    *, group: NamedGroup, approves: bool, seen: str, reason: str = "", by: User | None
) -> None:
    """Approve or decline a group for release. `seen` is the digest of the definition that was read.

    A later decision replaces an earlier one. Releases that are already published stay as they are.
    """
    study = group.study
    access.APPROVE_GROUPS.require(by, study)
    sql.lock_survey(study.pk)
    if (stored := study.named_groups.filter(pk=group.pk).first()) is None:
        raise Refused(f"Someone removed {group}, so there is nothing to decide.")
    if stored.definition.digest != seen:
        raise Refused(f"{stored} changed while you were reading it. Read it again, then decide.")
    decision, reason = (Decision.APPROVED, "") if approves else (Decision.DECLINED, reason.strip())
    if not approves and not reason:
        raise Refused(f"Say why {stored} is not to be released, so that the study can change it.")
    if (stored.standing, stored.reason) == (decision, reason):
        return
    stored.decision, stored.decided_digest, stored.reason = decision, seen, reason
    stored.decided_by, stored.decided_at = by, timezone.now()
    stored.save()
    said = {"rule": stored.definition.in_words} | ({"reason": reason} if reason else {})
    audit.record(f"group.{decision}", stored, study=study, by=by, **said)


@transaction.atomic
def take_back(*, group: NamedGroup, by: User | None) -> None:
    """Undo the decision on a group, which then waits again and stays out of new releases."""
    access.APPROVE_GROUPS.require(by, group.study)
    sql.lock_survey(group.study_id)
    decided = NamedGroup.objects.filter(pk=group.pk).exclude(decision=Decision.WAITING)
    if decided.update(
        decision=Decision.WAITING, decided_digest="", reason="", decided_by=None, decided_at=None
    ):
        audit.record("group.decision_undone", group, study=group.study, by=by)
