"""Tell a request's story, as its applicant or the staff may read it."""

from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter

from governance.applications.models import Application, Comment, Submission, Vote
from items.review.changes import Piece, pieces


@dataclass(frozen=True)
class Step:
    at: datetime
    who: str
    what: str
    text: str = ""
    tone: str = ""


def steps(application: Application, *, for_staff: bool) -> list[Step]:
    """Return what has happened to a request, oldest first.

    The applicant sees neither votes, nor staff-only comments, nor which of the staff wrote.
    """
    applicant = "The applicant" if for_staff else "You"
    found = [
        Step(each.submitted_at, applicant, "Submitted again" if number else "Submitted")
        for number, each in enumerate(application.submissions.order_by("pk"))
    ]
    comments = application.comments.select_related("author")
    for comment in comments if for_staff else comments.exclude(kind__in=Comment.STAFF_KINDS):
        staff = str(comment.author) if for_staff else "Governance staff"
        who = applicant if comment.author_id == application.applicant_id else staff
        tone = "warning" if comment.kind == Comment.Kind.RETURN else ""
        found.append(Step(comment.written_at, who, comment.get_kind_display(), comment.text, tone))
    if for_staff:
        votes = Vote.objects.filter(submission__application=application).select_related("voter")
        found += [_vote(vote, application) for vote in votes]
    if application.decided_at:
        outcome = application.get_status_display()
        found.append(Step(application.decided_at, "", outcome, tone=application.tone))
    return sorted(found, key=attrgetter("at"))


def changes(submission: Submission) -> dict[str, list[Piece]]:
    """Return the parts that differ from the statement that this one revises or renews."""
    if submission.follows is None:
        return {}
    before, after = submission.follows.labelled(), submission.labelled()
    return {
        part: pieces(before[part], after[part]) for part in after if before[part] != after[part]
    }


def _vote(vote: Vote, application: Application) -> Step:
    what = "Vote to approve" if vote.approves else "Vote to reject"
    if vote.submission_id != application.latest_id:
        return Step(vote.cast_at, str(vote.voter), f"{what} (void)", vote.reason)
    return Step(vote.cast_at, str(vote.voter), what, vote.reason, "info")
