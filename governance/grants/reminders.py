"""Send reminders, each once. Access itself never depends on their having been sent."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import chain
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from governance import notices
from governance.applications.models import Application
from governance.grants.models import Grant, Reminder
from studies.models import Study, User

BEFORE_REPORT = timedelta(days=14)
BEFORE_EXPIRY = timedelta(days=30)
UNDECIDED_FOR = timedelta(days=7)


@dataclass(frozen=True)
class Occasion:
    key: str
    study: Study
    people: Iterable[User]
    template: str
    context: dict[str, Any]


def send_due() -> None:
    """Mail each reminder of a report, an expiry or an undecided request that is due."""
    studies = Study.objects.filter(pk__in=Grant.objects.values("study"))
    occasions = {each.key: each for each in chain(*map(_of_grants, studies), _of_requests())}
    sent = Reminder.objects.in_bulk(list(occasions))
    for key, each in occasions.items():
        if key in sent:
            continue
        with transaction.atomic():
            # Of two workers, only the one that writes the row sends.
            if Reminder.objects.get_or_create(key=key)[1]:
                notices.tell(each.people, each.template, study=each.study, **each.context)


def _of_grants(study: Study) -> Iterator[Occasion]:
    today = study.today()
    near_end = Q(expires_on__range=(today - BEFORE_EXPIRY, today + BEFORE_EXPIRY))
    near = study.grants.filter(near_end | Q(report_due_on__lte=today + BEFORE_REPORT))
    submitted = Application.objects.filter(status=Application.Status.SUBMITTED)
    renewing = set(submitted.values_list("grant", flat=True))
    for grant in near.filter(revoked_at=None).select_related("holder"):
        due = {}
        if grant.report_due_on and grant.report_due_on <= today + BEFORE_REPORT:
            due["report_overdue" if grant.is_overdue else "report_due"] = grant.report_due_on
        if grant.has_expired:
            due["expired"] = grant.expires_on
        elif grant.expires_on <= today + BEFORE_EXPIRY and grant.pk not in renewing:
            due["expiring"] = grant.expires_on
        for what, day in due.items():
            key, template = f"{what} {grant.pk} {day}", f"grants/mail/{what}"
            yield Occasion(key, grant.study, [grant.holder], template, {"grant": grant})


def _of_requests() -> Iterator[Occasion]:
    waiting = Application.objects.filter(
        status=Application.Status.SUBMITTED,
        latest__submitted_at__lt=timezone.now() - UNDECIDED_FOR,
    )
    for each in waiting.select_related("study"):
        staff = notices.governors(each.study, but=each.applicant_id)
        key, template = f"undecided {each.latest_id}", "applications/mail/undecided"
        yield Occasion(key, each.study, staff, template, {"application": each})
