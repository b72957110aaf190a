"""The requests that one of the staff may see. Their own are never among them."""

from django.db.models import Exists, OuterRef, QuerySet

from governance.applications.models import Application, Vote
from studies.models import Study, User


def visible(study: Study, user: User) -> QuerySet[Application]:
    return study.applications.exclude(latest=None).exclude(applicant=user)


def has_voted(user: User) -> Exists:
    return Exists(Vote.objects.filter(submission=OuterRef("latest"), voter=user))


def awaiting(study: Study, user: User) -> QuerySet[Application]:
    """Those that lack this person's vote, the longest wait first."""
    in_review = visible(study, user).filter(status=Application.Status.SUBMITTED)
    return in_review.filter(~has_voted(user)).order_by("latest__submitted_at")
