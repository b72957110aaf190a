"""Choose a release's findings, and decide on them. The public sees only what was approved."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from django.db import transaction
from django.utils import timezone

from governance import access, notices
from governance.findings import approved, drafts
from governance.findings.drafts import Entry
from governance.findings.models import Selection, Worded
from governance.releases.models import Release
from studies import audit
from studies.errors import Refused
from studies.models import Study, User

Status = Selection.Status
STANDING = (Release.Status.PROPOSED, Release.Status.PUBLISHED)
# What each decision of governance's needs the status to be, and what undoing it restores.
BEFORE: Mapping[str, str] = {
    Status.APPROVED: Status.PROPOSED,
    Status.DECLINED: Status.PROPOSED,
    Status.TAKEN_DOWN: Status.APPROVED,
}


class Overtaken(Refused):
    """Someone else saved a version of the findings since these were read."""


def last_number(release: Release) -> int:
    """Return the number of a release's newest version of its findings, or 0 if it has none."""
    return release.selections.order_by("number").values_list("number", flat=True).last() or 0


def begin(*, release: Release, chosen: Sequence[Worded], is_default: bool) -> None:
    """Give a release its first findings, in the transaction that proposes it."""
    _add(release, chosen, release.proposed_by, is_default=is_default)


def choose(
    *, release: Release, entries: Sequence[Entry], by: User | None, after: int | None = None
) -> Selection:
    """Propose these findings, in place of any that wait. Those that are public stay so meanwhile.

    Args:
        release: A proposed or published release.
        entries: The findings in order, each with any words of the staff's own.
        by: A researcher or a lead.
        after: The `last_number` when the person began. If another has been saved since, this one
            is refused, so that nobody overwrites work that they have not seen.

    Returns:
        The version that has these findings, which is an existing one if nothing changed.
    """
    access.CHOOSE_FINDINGS.require(by, release.study)
    _require_standing(release)
    # Before the lock, since it may read every item of the study.
    chosen = drafts.checked(release, entries)
    with transaction.atomic():
        _lock(release)
        if after is not None and after != last_number(release):
            sent = release.selections.filter(number=after + 1).first()
            if sent and sent.worded == chosen:
                return sent
            raise Overtaken("Someone has changed these findings since you began.")
        waiting, public = approved.waiting(release), approved.public(release)
        if waiting and waiting.worded == chosen:
            return waiting
        if public and public.worded == chosen:
            if waiting:
                _move(waiting, Status.TAKEN_BACK, by)
            return public
        if waiting:
            _set(waiting, Status.REPLACED, by)
        selection = _add(release, chosen, by)
        if release.is_published and not waiting:
            governors = notices.governors(release.study, but=by.pk if by else None)
            notices.tell(governors, "findings/proposed", study=release.study, selection=selection)
        return selection


@transaction.atomic
def take_back(*, selection: Selection, by: User | None) -> None:
    """Take back findings that wait. If they replaced others that waited, those wait again."""
    release = selection.release
    access.CHOOSE_FINDINGS.require(by, release.study)
    if _may_move(selection, Status.PROPOSED, Status.TAKEN_BACK):
        _move(selection, Status.TAKEN_BACK, by)
        earlier = release.selections.filter(number__lt=selection.number).order_by("number")
        before = earlier.exclude(status=Status.TAKEN_BACK).last()
        if before and before.status == Status.REPLACED:
            _set(before, Status.PROPOSED, None)


@transaction.atomic
def approve(*, selection: Selection, by: User | None) -> None:
    """Make findings that wait public, in place of those that were."""
    access.GOVERN.require(by, selection.release.study)
    if _may_move(selection, Status.PROPOSED, Status.APPROVED):
        if not selection.release.is_published:
            raise Refused(f"{selection.release} is not public yet. Publishing it approves these.")
        _move(selection, Status.APPROVED, by)
        _tell_proposer(selection, by)


def approve_with_release(*, release: Release, read: int | None, by: User | None) -> None:
    """Approve the findings that wait, in the transaction that publishes their release.

    `read` is the number of the version that governance read. With 0 it read none, and any go on
    waiting. With None, the caller answers for whichever wait.
    """
    waiting = approved.waiting(release)
    if read and (waiting is None or waiting.number != read):
        raise Refused(
            "The findings have changed since you read them, so nothing was published. "
            "Read them again."
        )
    if waiting and read != 0:
        _move(waiting, Status.APPROVED, by)


@transaction.atomic
def decline(*, selection: Selection, reason: str, by: User | None) -> None:
    """Turn down findings that wait. Those that are public stay so."""
    access.GOVERN.require(by, selection.release.study)
    if _may_move(selection, Status.PROPOSED, Status.DECLINED):
        _move(selection, Status.DECLINED, by, _required(reason))
        _tell_proposer(selection, by)


@transaction.atomic
def take_down(*, selection: Selection, reason: str, by: User | None) -> None:
    """Take the public findings off the site at once, and leave the release as it is."""
    access.GOVERN.require(by, selection.release.study)
    if _may_move(selection, Status.APPROVED, Status.TAKEN_DOWN):
        if selection != approved.public(selection.release):
            raise Refused("Other findings have been approved since, so nothing was changed.")
        _move(selection, Status.TAKEN_DOWN, by, _required(reason))
        _tell_proposer(selection, by)


@transaction.atomic
def undo(*, selection: Selection, decision: str, by: User | None) -> None:
    """Undo governance's `decision`, which is one of `BEFORE`, unless someone has built on it."""
    access.GOVERN.require(by, selection.release.study)
    if _may_move(selection, decision, BEFORE[decision]):
        if cause := obstacle_to_undoing(selection):
            raise Refused(f"This can no longer be undone. {cause}")
        _set(selection, BEFORE[decision], by)
        audit.record(
            "findings.decision_undone",
            selection,
            study=selection.release.study,
            by=by,
            was=decision,
        )


def obstacle_to_undoing(selection: Selection) -> str:
    """Return why the decision on a version can no longer be undone, or "" if it can."""
    later = selection.release.selections.filter(number__gt=selection.number)
    if later.filter(status__in=(Status.APPROVED, Status.TAKEN_DOWN)).exists():
        return "Other findings have been approved since."
    if selection.status != Status.TAKEN_DOWN and approved.waiting(selection.release):
        return "Other findings are waiting for a decision."
    return ""


def _require_standing(release: Release) -> None:
    if release.status not in STANDING:
        raise Refused(f"{release} is {release.get_status_display().lower()}, and has no findings.")


def _lock(release: Release) -> None:
    """Take the lock that decisions on releases take, and read the release afresh."""
    Study.lock(release.study_id)
    release.refresh_from_db(fields=["status"])
    _require_standing(release)


def _may_move(selection: Selection, needed: str, wanted: str) -> bool:
    """Lock the study and check the version's status. Return False if it was moved already."""
    _lock(selection.release)
    selection.refresh_from_db(fields=["status", "decided_by", "decided_at", "reason"])
    if selection.status not in (needed, wanted):
        raise Refused(
            f"Version {selection.number} of the findings is now marked "
            f"“{selection.get_status_display()}”, so nothing was changed."
        )
    return selection.status == needed


def _required(reason: str) -> str:
    if not reason.strip():
        raise Refused("Give the reason.")
    return reason.strip()


def _add(
    release: Release, chosen: Sequence[Worded], by: User | None, *, is_default: bool = False
) -> Selection:
    selection = release.selections.create(
        number=last_number(release) + 1,
        entries=list(map(asdict, chosen)),
        is_default=is_default,
        proposed_by=by,
    )
    reworded = sum(bool(each.words) for each in chosen)
    counts = {"findings": len(chosen), "reworded": reworded}
    audit.record("findings.proposed", selection, study=release.study, by=by, **counts)
    return selection


def _set(selection: Selection, status: str, by: User | None, reason: str = "") -> None:
    is_decided = status != Status.PROPOSED
    selection.status, selection.reason = status, reason
    selection.decided_by = by if is_decided else None
    selection.decided_at = timezone.now() if is_decided else None
    selection.save(update_fields=["status", "reason", "decided_by", "decided_at"])


def _move(selection: Selection, status: str, by: User | None, reason: str = "") -> None:
    _set(selection, status, by, reason)
    detail = {"reason": reason} if reason else {}
    audit.record(f"findings.{status}", selection, study=selection.release.study, by=by, **detail)


def _tell_proposer(selection: Selection, by: User | None) -> None:
    if selection.proposed_by and selection.proposed_by != by:
        study = selection.release.study
        notices.tell([selection.proposed_by], "findings/decided", study=study, selection=selection)
