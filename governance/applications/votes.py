"""Let governance staff comment on a request, return it, and vote on it.

The requests that one of the staff may see never include their own.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from governance import access, notices
from governance.applications import lock, submissions
from governance.applications.models import Application, Comment, Submission, Vote
from governance.covenant.models import Policy
from governance.grants import permission, services
from governance.releases.models import Release
from studies import audit
from studies.errors import Refused
from studies.models import Study, User

Status = Application.Status


@dataclass(frozen=True)
class Tally:
    """Hold the votes on one submission. Only the votes of those who hold the role now count."""

    quorum: int
    voters: list[User]
    approvals: list[Vote]
    rejections: list[Vote]

    @property
    def awaited(self) -> list[User]:
        """Return those who may vote and have not."""
        voted = {vote.voter_id for vote in self.approvals + self.rejections}
        return [voter for voter in self.voters if voter.pk not in voted]

    def would_decide(self, voter: User, *, approves: bool) -> bool:
        """Say whether this person's vote, cast this way, would complete the quorum."""
        alike = self.approvals if approves else self.rejections
        return sum(vote.voter_id != voter.pk for vote in alike) + 1 >= self.quorum

    @property
    def obstacle(self) -> str:
        """Return why waiting for more votes will not decide it, and what to do."""
        most = max(len(self.approvals), len(self.rejections))
        if len(self.voters) < self.quorum:
            return (
                f"A decision takes {self.quorum} votes the same way, and {len(self.voters)} of the "
                "staff can vote on this request. Ask a lead to give more people the role "
                "Governance, or lower the quorum in the access policy."
            )
        if most >= self.quorum:
            return "The quorum was lowered, and these votes now reach it. Cast one again to decide."
        if most + len(self.awaited) < self.quorum:
            return (
                "The votes are split, and neither side can reach the quorum. "
                "Talk it over and change a vote, or return the request for changes."
            )
        return ""


def visible(study: Study, user: User) -> QuerySet[Application]:
    """Return the submitted requests that one of the staff may see, which are all but their own."""
    return study.applications.exclude(latest=None).exclude(applicant=user)


def has_voted(user: User) -> Exists:
    """Return a condition that holds where this person voted on a request's latest submission."""
    return Exists(Vote.objects.filter(submission=OuterRef("latest"), voter=user))


def awaiting(study: Study, user: User) -> QuerySet[Application]:
    """Return the requests that lack this person's vote, the longest wait first."""
    in_review = visible(study, user).filter(status=Application.Status.SUBMITTED)
    return in_review.filter(~has_voted(user)).order_by("latest__submitted_at")


def tally(submission: Submission) -> Tally:
    """Count a submission's votes by those who may vote on it now."""
    application = submission.application
    voters = list(notices.governors(application.study, but=application.applicant_id))
    votes = list(submission.votes.filter(voter__in=voters).order_by("pk"))
    return Tally(
        Policy.of(application.study).quorum,
        voters,
        [each for each in votes if each.approves],
        [each for each in votes if not each.approves],
    )


def comment(*, application: Application, text: str, is_for_applicant: bool, by: User) -> None:
    kind = Comment.Kind.MESSAGE if is_for_applicant else Comment.Kind.STAFF_ONLY
    with judging(application, by):
        if submissions.add_comment(application, kind, text, by) and is_for_applicant:
            tell_applicant(application, "message", text=text)


def send_back(*, submission: Submission, reason: str, by: User) -> None:
    """Return a request to its applicant for changes."""
    with judging(submission.application, by) as application:
        if application.status == Status.RETURNED and application.latest == submission:
            returns = application.comments.filter(kind=Comment.Kind.RETURN, author=by)
            if returns.filter(text=reason).exists():
                return
        _require_in_review(application, submission, reason)
        application.comments.create(author=by, kind=Comment.Kind.RETURN, text=reason)
        application.status = Status.RETURNED
        application.save()
        audit.record("access.returned", application, study=application.study, by=by, reason=reason)
        tell_applicant(application, "returned", text=reason)


def vote(*, submission: Submission, approves: bool, reason: str, by: User) -> Application:
    """Cast or change a vote. The one that completes the quorum decides."""
    with judging(submission.application, by) as application:
        is_repeat = submission.votes.filter(voter=by, approves=approves, reason=reason).exists()
        if is_repeat and application.status in (Status.APPROVED, Status.REJECTED):
            return application
        _require_in_review(application, submission, reason)
        if approves and not submission.releases.filter(status=Release.Status.PUBLISHED).exists():
            raise Refused("Every release that it asks for is withdrawn. Return it for changes.")
        if not is_repeat:
            cast = {"approves": approves, "reason": reason}
            submission.votes.update_or_create(voter=by, defaults=cast)
            way = "approve" if approves else "reject"
            audit.record("access.voted", application, study=application.study, by=by, vote=way)
        count = tally(submission)
        alike = count.approvals if approves else count.rejections
        if len(alike) >= count.quorum:
            _decide(application, submission, alike, by)
        return application


def _decide(application: Application, submission: Submission, votes: list[Vote], by: User) -> None:
    application.status = Status.APPROVED if votes[0].approves else Status.REJECTED
    application.reason = "\n\n".join(dict.fromkeys(each.reason for each in votes))
    application.decided_at = timezone.now()
    audit.record(
        f"access.{application.status}",
        application,
        study=application.study,
        by=by,
        votes=len(votes),
        reason=application.reason,
    )
    if application.status == Status.APPROVED:
        if renewed := application.grant:
            application.grant_before = {
                "submission": renewed.submission_id,
                "expires_on": renewed.expires_on.isoformat(),
                "was_over": renewed.report_due_on is None,
                "releases": list(renewed.releases.values_list("pk", flat=True)),
            }
        grant = application.grant = services.issue(submission=submission, by=by)
        tell_applicant(application, "approved", hold=permission.holds([grant])[grant.pk])
    else:
        tell_applicant(application, "rejected")
    application.save()


@contextmanager
def judging(application: Application, by: User) -> Iterator[Application]:
    """Lock a request for one of the governance staff who may decide on it, and read it afresh."""
    access.GOVERN.require(by, application.study)
    if application.applicant_id == by.pk:
        raise PermissionDenied("This is your own request, so your colleagues decide on it.")
    with lock.exclusive(application.applicant_id):
        application.refresh_from_db()
        yield application


def _require_in_review(application: Application, submission: Submission, reason: str) -> None:
    if application.latest != submission:
        raise Refused("The applicant changed this request while you were reading. Read it again.")
    if not application.is_in_review:
        state = application.get_status_display().lower()
        raise Refused(f"This request is no longer in review: it was {state}. Nothing was saved.")
    if not reason.strip():
        raise Refused("Give your reason. The applicant will read it.")


def tell_applicant(application: Application, what: str, **context: object) -> None:
    notices.tell(
        [application.applicant],
        f"applications/mail/{what}",
        study=application.study,
        application=application,
        **context,
    )
