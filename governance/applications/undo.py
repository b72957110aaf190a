"""Let one of the governance staff take back their vote on a request, or their return of it.

A vote that decided the request takes the decision with it, until the applicant has built on that.
"""

from datetime import date

from governance.applications import votes
from governance.applications.models import Application, Comment, Vote
from studies import audit
from studies.errors import Refused
from studies.models import User

Status = Application.Status
REOPENED = "The decision on this request was taken back, and it is in review again."
UNRETURNED = "The request for changes was taken back, and this request is in review again."


def own_verdict(application: Application, user: User) -> Vote | Comment | None:
    """Return this person's return of the request, or else their vote, if it still stands."""
    if application.status == Status.RETURNED:
        returned = application.last_return
        return returned if returned and returned.author_id == user.pk else None
    if application.status == Status.WITHDRAWN:
        return None
    return Vote.objects.filter(submission=application.latest_id, voter=user).first()


def obstacle(application: Application, verdict: Vote | Comment) -> str:
    """Return why a vote or a return can no longer be taken back, or "" if it can."""
    if isinstance(verdict, Comment):
        return "The applicant has begun to make the changes." if application.draft else ""
    if application.is_in_review:
        return ""
    if verdict.approves != (application.status == Status.APPROVED):
        return "The request was decided by your colleagues’ votes."
    if not application.applicant.is_active:
        return "The applicant’s account is deleted."
    theirs = application.study.applications.filter(applicant=application.applicant_id)
    if theirs.filter(pk__gt=application.pk).exists():
        return "The applicant has begun another request since."
    grant = application.grant
    if grant and grant.revoked_at:
        return "The grant has been revoked."
    if grant is None or application.status != Status.APPROVED:
        return ""
    downloads = application.applicant.downloads.filter(release__study=grant.study_id, refusal="")
    if downloads.filter(at__gte=application.decided_at).exists():
        return "The applicant has downloaded data since. Revoke the grant to stop them."
    if application.is_renewal:
        is_known = bool(application.grant_before)
        return "" if is_known else "The grant’s earlier terms are not on record. Revoke it instead."
    if grant.reports.exists() or grant.misuse_reports.exists():
        return "A report names the grant. Revoke it instead."
    return ""


def take_back(*, application: Application, by: User) -> None:
    """Undo one's own vote or return. The history keeps both, and the applicant is told."""
    with votes.judging(application, by):
        if (verdict := own_verdict(application, by)) is None:
            raise Refused("You have no vote or return that stands on this request.")
        if cause := obstacle(application, verdict):
            raise Refused(f"This can no longer be undone. {cause}")
        if isinstance(verdict, Vote):
            way = "approve" if verdict.approves else "reject"
            said = f"Their vote to {way}, of {verdict.cast_at:%Y-%m-%d}: {verdict.reason}"
            application.comments.create(author=by, kind=Comment.Kind.VOTE_UNDONE, text=said)
            verdict.delete()
            audit.record(
                "access.vote_undone", application, study=application.study, by=by, vote=way
            )
        if not application.is_in_review:
            _reopen(application, by)


def _reopen(application: Application, by: User) -> None:
    was, grant = application.get_status_display(), application.grant
    told = UNRETURNED if application.status == Status.RETURNED else REOPENED
    is_granted, before = application.status == Status.APPROVED, application.grant_before
    application.status, application.reason, application.decided_at = Status.SUBMITTED, "", None
    application.grant, application.grant_before = grant if application.is_renewal else None, {}
    application.save()
    if grant and is_granted:
        audit.record("grant.undone", application, study=grant.study, by=by, grant=str(grant))
        if application.is_renewal:
            grant.submission_id = before["submission"]
            grant.expires_on = date.fromisoformat(before["expires_on"])
            if before["was_over"]:
                grant.report_due_on = None
            grant.save()
            grant.releases.set(before["releases"])
        else:
            grant.delete()
    application.comments.create(author=by, kind=Comment.Kind.UNDONE, text=f"{told} It was: {was}.")
    audit.record("access.decision_undone", application, study=application.study, by=by, was=was)
    votes.tell_applicant(application, "message", text=told)
