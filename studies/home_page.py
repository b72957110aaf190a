"""Put staff, mail, jobs and closing on the home page."""

from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse
from django.utils import timezone

from studies import access, closing, jobs, waiting
from studies.access import StaffRequest
from studies.accounts import staff
from studies.closing import retention
from studies.home import cards, colleagues, roles, steps
from studies.jobs.views import listed_jobs
from studies.mail import outbox
from studies.models import Job, Mail, Role

# A job that stopped cannot be dismissed, so it is pointed out only for this long.
STOPPED_JOBS_FOR = timedelta(days=3)

steps.add(
    "Invite two editors, a researcher and governance staff",
    why="Two people approve each item, a researcher weighs the answers, and governance decides "
    "what is published. One person can hold several roles, and so can you.",
    tab="staff",
    by=access.MANAGE_STAFF,
    order=1,
    done=lambda request: staff.is_complete(request.study),
)

roles.suggest(
    "Read what staff have done",
    "audit-trail",
    Role.LEAD,
    Role.GOVERNANCE,
    order=90,
    applies=waiting.always,
)


@waiting.add(
    "Confirm that the answers are to be deleted",
    why="Their last day has passed by this server’s calendar. Check that its date is right.",
    tab="closing",
    rule=closing.CLOSE,
    order=1,
    applies=waiting.always,
)
def deletion(request: StaffRequest) -> int:
    return int(retention.awaits_confirmation(request.study))


@waiting.add(
    "Look into 1 mail that could not be sent",
    "Look into {count} mails that could not be sent",
    why="Someone has not heard of an invitation, a request or a decision.",
    tab="mail",
    rule=outbox.MIND_MAIL,
    order=60,
    page=lambda request, _: reverse("mail", args=[request.study.slug], query={"status": "failed"}),
    applies=waiting.always,
)
def failed_mail(request: StaffRequest) -> QuerySet[Mail]:
    return request.study.mail.filter(status=Mail.Status.FAILED)


@waiting.add(
    "Look at 1 job of yours that stopped",
    "Look at {count} jobs of yours that stopped",
    why="A job’s page says why it stopped, and whether it can go on.",
    tab="jobs",
    rule=jobs.SEE_JOBS,
    order=61,
    applies=waiting.always,
)
def stopped_jobs(request: StaffRequest) -> QuerySet[Job]:
    """Find this person's recent jobs that stopped, unless they have since started one alike."""
    own = listed_jobs(request).filter(started_by=request.user)
    return own.filter(
        ~Exists(own.filter(kind=OuterRef("kind"), pk__gt=OuterRef("pk"))),
        status__in=[Job.Status.FAILED, Job.Status.OUT_OF_BUDGET],
        queued_at__gt=timezone.now() - STOPPED_JOBS_FOR,
    )


@cards.add("studies/home/staff.html", rule=access.MANAGE_STAFF, order=90)
def staffing(request: StaffRequest) -> dict[str, Any]:
    held = [each.role for each in colleagues.memberships(request)]
    return {"counts": {role.label: held.count(role) for role in Role}}


@cards.add("studies/home/activity.html", rule=access.READ_AUDIT_TRAIL, order=91)
def latest_activity(request: StaffRequest) -> dict[str, Any]:
    return {
        "entries": request.study.audit_trail.order_by("-pk")[:4],
        "insiders": staff.see_faces_and_rows(request.study),
    }
