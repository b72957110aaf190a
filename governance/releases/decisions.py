"""Publish, decline or withdraw a release. None of these touches a published file."""

import json
import shutil

from django.db import transaction
from django.utils import timezone

from governance import access, notices
from governance.findings import services as findings
from governance.releases import approvals, checksums, ledger, named_groups, signals
from governance.releases.models import PREMISES, Release
from governance.releases.proposals import import_statements, require_whole
from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from tabular.messages import listed

Status = Release.Status


def obstacle(release: Release) -> str:
    """Return why a proposed release can no longer be published, if that is so."""
    if release.covenant != release.study.covenants.latest():
        return "The covenant has a newer version than this release cites. Have it proposed again."
    try:
        require_whole(release.run)
    except Refused as stale:
        return str(stale)
    if not (release.folder / PREMISES).exists():
        return "It was prepared under older rules for what is hidden. Have it proposed again."
    if ledger.has_overtaken(release):
        return (
            "The public already has a release that this one was not compared with. "
            "Have it proposed again."
        )
    premises = json.loads((release.folder / PREMISES).read_bytes())
    if lapsed := approvals.lapsed(release.study, premises["approved"]):
        return (
            f"{listed(lapsed)} has been rejected, sent back or reworded, or a translation "
            "is no longer the approved one. Have it proposed again."
        )
    if lapsed := named_groups.lapsed(release.study, premises.get("groups", [])):
        return (
            f"The group {listed(lapsed)} has been changed, removed or declined since. "
            "Have it proposed again."
        )
    statements = import_statements(release.study)
    if any(statements.get(key, said) != said for key, said in premises["imports"].items()):
        return "An import’s source or dates have been corrected since. Have it proposed again."
    return ""


def publish(*, release: Release, by: User | None, findings_read: int | None = None) -> None:
    """Make a proposed release public and enter it in the ledger, unless it is stale or damaged.

    Its findings are approved with it. A page passes the number of the version that it showed as
    `findings_read`, and with 0 they go on waiting.
    """
    access.GOVERN.require(by, release.study)
    # Before the lock, since hashing large files would keep respondents waiting.
    damaged = checksums.damaged(release)
    with transaction.atomic():
        if _lock(release, Status.PROPOSED, Status.PUBLISHED):
            if cause := obstacle(release):
                raise Refused(cause)
            if damaged:
                raise Refused(f"{damaged[0]} has changed on disk. Have it proposed again.")
            findings.approve_with_release(release=release, read=findings_read, by=by)
            _decide(release, Status.PUBLISHED, by, checksum=release.digest)
            signals.published.send(Release, release=release)
            # Before the commit, so that no release is ever public without its entry.
            ledger.enter(release, release.folder)


@transaction.atomic
def decline(*, release: Release, reason: str, by: User | None) -> None:
    """Decline a proposal, and delete its files.

    Governance staff do this, and a researcher may take a proposal back.
    """
    access.HOLD_DATA.require(by, release.study)
    if _lock(release, Status.PROPOSED, Status.DECLINED):
        release.reason = _required(reason)
        _decide(release, Status.DECLINED, by, reason=release.reason)
        # Its figures never passed the rules as a release, so nobody should go on reading them.
        transaction.on_commit(lambda: shutil.rmtree(release.folder, ignore_errors=True))


@transaction.atomic
def withdraw(*, release: Release, reason: str, by: User | None) -> None:
    """Stop a published release's downloads for good, and tell those who hold it."""
    access.GOVERN.require(by, release.study)
    if _lock(release, Status.PUBLISHED, Status.WITHDRAWN):
        release.status, release.reason = Status.WITHDRAWN, _required(reason)
        release.withdrawn_at = timezone.now()
        release.save(update_fields=["status", "reason", "withdrawn_at"])
        audit.record(
            "release.withdrawn", release, study=release.study, by=by, reason=release.reason
        )
        signals.withdrawn.send(Release, release=release)
        ledger.note_withdrawal(release)


def _lock(release: Release, needed: str, wanted: str) -> bool:
    """Lock the study and check the release's status.

    Return False if the change was made already.
    """
    Study.lock(release.study_id)
    release.refresh_from_db()
    if release.status not in (needed, wanted):
        raise Refused(
            f"{release} is {release.get_status_display().lower()}, so nothing was changed."
        )
    return release.status == needed


def _required(reason: str) -> str:
    if not reason.strip():
        raise Refused("Give the reason.")
    return reason.strip()


def _decide(release: Release, status: str, by: User | None, **detail: str) -> None:
    release.status, release.decided_by, release.decided_at = status, by, timezone.now()
    release.save(update_fields=["status", "decided_by", "decided_at", "reason"])
    audit.record(f"release.{status}", release, study=release.study, by=by, **detail)
    if release.proposed_by and release.proposed_by != by:
        notices.tell(
            [release.proposed_by], "releases/decided", study=release.study, release=release
        )
