"""Issue, renew and revoke grants, and take their usage reports."""

from datetime import date, timedelta

from django.core.exceptions import PermissionDenied
from django.utils import timezone

from governance import access, notices, rate_limits
from governance.applications import lock
from governance.applications.models import Application, Submission
from governance.covenant.models import Policy
from governance.grants.models import Grant, UsageReport
from governance.releases.models import Release
from studies import audit
from studies.errors import Refused
from studies.models import User

FINAL_REPORT_WITHIN = timedelta(days=30)


def issue(*, submission: Submission, by: User) -> Grant:
    """Issue the grant for an approved submission, or extend the grant that it renews.

    This is the last step of a vote, which holds the applicant's lock.
    """
    application, today = submission.application, submission.application.study.today()
    study, policy = application.study, Policy.of(application.study)
    grant = application.grant or Grant(
        study=study, holder=application.applicant, granted_on=today, expires_on=today
    )
    grant.submission = submission
    grant.expires_on = max(grant.expires_on, today + timedelta(days=policy.grant_days))
    # A renewal does not put off a report that is owed.
    grant.report_due_on = grant.report_due_on or _next_report(grant, policy)
    grant.save()
    grant.releases.add(*submission.releases.filter(status=Release.Status.PUBLISHED))
    audit.record(
        "grant.renewed" if application.is_renewal else "grant.issued",
        grant,
        study=study,
        by=by,
        holder=str(grant.holder),
        releases=", ".join(map(str, grant.versions)),
        until=grant.expires_on.isoformat(),
    )
    return grant


def revoke(*, grant: Grant, reason: str, by: User) -> None:
    """End a grant for good, reject any request to renew it, and tell its holder."""
    access.GOVERN.require(by, grant.study)
    if not reason.strip():
        raise Refused("Give the reason for revoking. The holder will read it.")
    with lock.exclusive(grant.holder_id):
        grant.refresh_from_db()
        if grant.revoked_at:
            return
        grant.revoked_at, grant.reason, grant.report_due_on = timezone.now(), reason, None
        grant.save()
        grant.applications.filter(latest=None).delete()
        grant.applications.filter(status__in=Application.OPEN).update(
            status=Application.Status.REJECTED,
            decided_at=grant.revoked_at,
            reason=f"The grant that it would renew was revoked: {reason}",
        )
        holder = grant.holder
        audit.record(
            "grant.revoked", grant, study=grant.study, by=by, holder=str(holder), reason=reason
        )
        notices.tell([holder], "grants/mail/revoked", study=grant.study, grant=grant)


def report(
    *, grant: Grant, work: str, outputs: str = "", incidents: str = "", by: User
) -> UsageReport:
    """File a usage report, which starts the next period.

    It may come at any time. After the grant's end it is the last.
    """
    if grant.holder_id != by.pk:
        raise PermissionDenied("Only its holder reports on a grant.")
    said = {"work": work, "outputs": outputs, "incidents": incidents}
    with lock.exclusive(by.pk):
        grant.refresh_from_db()
        if sent := grant.reports.filter(filed_on=grant.study.today(), **said).first():
            return sent
        if grant.report_due_on is None:
            raise Refused("This grant has ended, and no more reports are due on it.")
        rate_limits.slow_writer(by.pk)
        filed = grant.reports.create(
            filed_on=grant.study.today(), due_on=grant.report_due_on, **said
        )
        policy = Policy.of(grant.study)
        grant.report_due_on = None if grant.has_expired else _next_report(grant, policy)
        grant.save()
        audit.record("grant.usage_reported", grant, study=grant.study, by=by)
        staff = notices.governors(grant.study, but=by.pk)
        notices.tell(staff, "grants/mail/reported", study=grant.study, grant=grant, report=filed)
        return filed


def _next_report(grant: Grant, policy: Policy) -> date:
    regular = grant.study.today() + timedelta(days=policy.report_days)
    return min(regular, grant.expires_on + FINAL_REPORT_WITHIN)
