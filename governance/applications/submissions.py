"""Let an applicant save a draft, submit it, write to the staff and withdraw."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.utils import timezone

from governance import notices, rate_limits
from governance.applications import lock, signatures
from governance.applications.models import Application, Comment, Submission
from governance.grants.models import Grant
from governance.public_forms import PublicRefusal
from governance.releases import visibility
from governance.releases.models import Release
from studies import audit
from studies.errors import Refused
from studies.models import Study, User

Status = Application.Status


@dataclass(frozen=True)
class Statement:
    parts: dict[str, str]  # by the names in `Submission.PARTS`
    releases: Collection[Release]


def open_application(study: Study, user: User) -> Application | None:
    """Return this person's undecided request to the study, if they have one."""
    return user.applications.filter(study=study, status__in=Application.OPEN).first()


def save_draft(
    *, study: Study, statement: Statement, renews: Grant | None = None, by: User
) -> Application:
    with lock.exclusive(by.pk):
        application = _editable(study, renews, by)
        releases = [release.pk for release in statement.releases]
        application.draft = {**statement.parts, "releases": releases}
        application.save()
        return application


def submit(
    *,
    statement: Statement,
    assent: signatures.Assent,
    nonce: UUID,
    renews: Grant | None = None,
    by: User,
) -> Application:
    """Sign the covenant and put a statement before the staff. A form sent twice submits once."""
    study = assent.covenant.study
    with lock.exclusive(by.pk):
        parts = {name: statement.parts.get(name, "") for name in Submission.PARTS}
        # The nonce alone would also match a form that was gone back to and changed.
        same = Submission.objects.filter(nonce=nonce, signature__name=assent.name, **parts)
        if sent := by.applications.filter(study=study, submissions__in=same).first():
            return sent
        application = _editable(study, renews, by)
        asked = {release.pk for release in statement.releases}
        published = visibility.published(study).filter(pk__in=asked)
        if not asked or published.count() < len(asked):
            raise PublicRefusal("access.choose_published")
        rate_limits.slow_writer(by.pk)
        renewed = None
        if grant := application.grant:
            renewed = grant.submission
            # A renewal extends all that the grant covers, so that is what staff vote on.
            asked |= {release.pk for release in grant.releases.all() if release.is_published}
        application.latest = application.submissions.create(
            follows=application.latest or renewed,
            nonce=nonce,
            signature=signatures.sign(assent=assent, by=by),
            **parts,
        )
        application.latest.releases.set(asked)
        application.status, application.draft = Status.SUBMITTED, {}
        application.save()
        audit.record("access.requested", application, study=study, by=by)
        _tell_staff(application, "submitted")
        return application


def write(*, application: Application, text: str, by: User) -> None:
    """Add the applicant's message to their open request, and mail the staff."""
    _require_own(application, by)
    with lock.exclusive(by.pk):
        application.refresh_from_db()
        if not (application.is_open and application.latest):
            raise Refused("Messages go with a request that is submitted and not yet decided.")
        if add_comment(application, Comment.Kind.MESSAGE, text, by):
            rate_limits.slow_writer(by.pk)
            _tell_staff(application, "answered")


def withdraw(*, application: Application, by: User) -> None:
    """Withdraw an undecided request. A draft that staff never saw is deleted."""
    _require_own(application, by)
    with lock.exclusive(by.pk):
        found = Application.objects.filter(pk=application.pk).first()
        if found is None or found.status == Status.WITHDRAWN:
            return
        if not found.is_open:
            raise Refused("This request is decided already, so it cannot be withdrawn.")
        if found.latest is None:
            found.delete()
            return
        found.status, found.decided_at, found.draft = Status.WITHDRAWN, timezone.now(), {}
        found.save()
        audit.record("access.request_withdrawn", found, study=found.study, by=by)


def add_comment(application: Application, kind: Comment.Kind, text: str, by: User) -> bool:
    """Add a comment to a request, and return whether it was added.

    It is not if it only repeats the author's last one, as a form that is sent twice does.
    """
    last = application.comments.filter(author=by).order_by("pk").last()
    if last and (last.kind, last.text) == (kind, text):
        return False
    application.comments.create(author=by, kind=kind, text=text)
    # Without the text: an applicant who is on the staff may read the audit trail.
    audit.record("access.commented", application, study=application.study, by=by)
    return True


def _editable(study: Study, renews: Grant | None, by: User) -> Application:
    if renews and (renews.holder_id, renews.study_id) != (by.pk, study.pk):
        raise PermissionDenied("You can renew only a grant of your own.")
    application = open_application(study, by) or by.applications.create(
        study=study, grant=renews, is_renewal=renews is not None
    )
    if application.is_in_review or (renews and application.grant != renews):
        raise PublicRefusal("access.another_open")
    if Grant.objects.filter(pk=application.grant_id or 0).exclude(revoked_at=None).exists():
        raise PublicRefusal("access.not_renewable")
    return application


def _require_own(application: Application, by: User) -> None:
    if application.applicant_id != by.pk:
        raise PermissionDenied("Only its applicant can do this to a request.")


def _tell_staff(application: Application, what: str) -> None:
    staff = notices.governors(application.study, but=application.applicant_id)
    notices.tell(
        staff, f"applications/mail/{what}", study=application.study, application=application
    )
