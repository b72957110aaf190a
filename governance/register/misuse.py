"""Take anyone's report of misuse, and record what governance staff did about it."""

from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet

from governance import access, notices
from governance.grants.models import Grant
from governance.public_forms import PublicRefusal
from governance.register.models import MisuseReport
from studies import audit
from studies.models import Study, User
from studies.ratelimit import Pace

REPORTS = Pace("misuse reports to a study", burst=60, every=timedelta(minutes=1))
MAILS = Pace("mails about misuse", burst=3, every=timedelta(hours=1))


def visible(study: Study, user: User) -> QuerySet[MisuseReport]:
    """Return the reports that one of the staff may read: all but those about their own grants."""
    return study.misuse_reports.exclude(grant__holder=user)


@transaction.atomic
def report(
    *, study: Study, text: str, grant: Grant | None = None, evidence: str = "", contact: str = ""
) -> MisuseReport:
    """File a report of misuse, and mail the governance staff.

    It has no `by` and no audit entry. The contact is not confirmed, so it is never mailed.
    """
    said = {"text": text, "grant": grant, "evidence": evidence, "contact": contact}
    today = study.today()
    if sent := study.misuse_reports.filter(reported_on=today, **said).first():
        return sent
    if not REPORTS.allows(study.pk):
        raise PublicRefusal("access.many_reports")
    filed = study.misuse_reports.create(reported_on=today, **said)
    if MAILS.allows(study.pk):
        staff = notices.governors(study, but=grant.holder_id if grant else None)
        notices.tell(staff, "register/mail/reported", study=study, report=filed)
    return filed


@transaction.atomic
def act(*, report: MisuseReport, text: str, closes: bool, by: User) -> None:
    """Record what one of the staff did about a report.

    An action that does not close the report leaves it open, or opens it again.
    """
    access.GOVERN.require(by, report.study)
    if not visible(report.study, by).filter(pk=report.pk).exists():
        raise PermissionDenied("This report is about your own grant, so your colleagues handle it.")
    report = MisuseReport.objects.select_for_update().get(pk=report.pk)
    last = report.actions.order_by("pk").last()
    if last and (last.taken_by_id, last.text, last.closes) == (by.pk, text, closes):
        return
    report.actions.create(taken_by=by, text=text, closes=closes)
    report.is_closed = closes
    report.save()
    audit.record("misuse.closed" if closes else "misuse.handled", report, study=report.study, by=by)
