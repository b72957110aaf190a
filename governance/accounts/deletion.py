"""Delete an applicant's account, and keep only the record of data that was handed over.

The account's row stays, without a name or an address, since the audit trail refers to it.
"""

from dataclasses import dataclass

from django.contrib.auth.hashers import make_password
from django.db.models import Q, QuerySet

from governance.applications import lock
from governance.applications.models import Application, Submission
from governance.grants.models import Grant
from governance.register.models import MisuseReport
from studies import audit
from studies.access import require_administrator
from studies.accounts import tokens
from studies.accounts.second_factor import devices
from studies.errors import Refused
from studies.mail import outbox
from studies.models import AuditEntry, Study, User

# What an audit entry's detail may say of an applicant, or of their request.
PERSONAL_DETAILS = ("holder", "address", "before", "reason", "by_way_of", "token")


@dataclass(frozen=True)
class Remains:
    """The studies that keep an account's name: it had their data, or was on their staff."""

    downloaded_from: list[Study]
    served_in: list[Study]


def remains_of(user: User) -> Remains:
    """Return what a deletion would leave, to show before anybody confirms it."""
    studies = Study.objects.order_by("name")
    handed_over = user.downloads.filter(refusal="").values("release__study")
    appointed = AuditEntry.objects.filter(
        action__in=["staff.roles_set", "staff.invited", "administrator.added"],
        subject__in=_names(user),
    )
    return Remains(
        list(studies.filter(pk__in=handed_over)),
        list(studies.filter(pk__in=appointed.values("study"))),
    )


def obstacle_to(user: User) -> str:
    """Return why the account cannot be deleted now, or nothing."""
    if user.is_superuser:
        return "This account is an administrator’s. Whoever runs this site must end that first."
    if user.memberships.exists():
        return "This account has a role in a study. That study’s lead must take it away first."
    return ""


def delete_account(*, user: User, by: User | None) -> None:
    """Delete an account, for its owner or for an administrator. Repeating it changes nothing."""
    if by != user:
        require_administrator(by)
    with lock.exclusive(user.pk):
        account = User.objects.get(pk=user.pk)
        if account.username == (stand_in := f"Deleted account {account.pk}"):
            return
        if obstacle := obstacle_to(account):
            raise Refused(obstacle)
        remains, addresses = remains_of(account), _addresses(account)
        trail = AuditEntry.objects.filter(actor=account)
        concerned = list(Study.objects.filter(pk__in=trail.values("study")))
        erased = _delete_requests(account, remains.downloaded_from)
        _end_access(account)
        outbox.erase(addresses=addresses, pages=list(erased.values()))
        account.username, account.password, account.is_active = stand_in, make_password(None), False
        account.email = account.unconfirmed_email = account.first_name = account.last_name = ""
        account.last_login = None
        account.save()
        for study in concerned:
            count = 0
            if study not in (*remains.downloaded_from, *remains.served_in):
                of_requests = Q(subject__in=erased, action__regex=r"^(access|grant)\.")
                entries = study.audit_trail.filter(Q(actor=account) | of_requests)
                count = audit.erase_name(entries, account, details=PERSONAL_DETAILS)
            actor = account if by == user else by
            audit.record("account.deleted", account, study=study, by=actor, entries_erased=count)


def _delete_requests(user: User, downloaded_from: list[Study]) -> dict[str, str]:
    """Delete all that led to no download. Return each deleted thing's staff page, by its name."""
    fetched = user.downloads.filter(refusal="").values("release")
    kept = list(user.grants.filter(releases__in=fetched))
    grants: QuerySet[Grant] = user.grants.exclude(pk__in=[grant.pk for grant in kept])
    approved = user.applications.filter(status=Application.Status.APPROVED, grant__in=kept)
    requests = user.applications.exclude(pk__in=approved.values("pk"))
    named: list[Grant | Application] = [*grants, *requests]
    erased = {str(each): each.get_absolute_url() for each in named}
    # A grant that was undone has no row, though the trail names its holder.
    undone = AuditEntry.objects.filter(action="grant.undone", subject__in=erased)
    stands = {str(grant) for grant in kept}
    for entry in undone:
        if entry.detail["grant"] not in stands:
            erased.setdefault(entry.detail["grant"], erased[entry.subject])
    # These rows protect one another, so their ties are cut first.
    requests.update(latest=None, grant=None)
    Submission.objects.filter(application__in=requests).update(follows=None)
    MisuseReport.objects.filter(grant__in=grants).update(grant=None)
    grants.delete()
    requests.delete()
    user.signatures.exclude(covenant__study__in=downloaded_from).delete()
    user.downloads.exclude(refusal="").delete()
    return erased


def _end_access(user: User) -> None:
    for grant in user.grants.filter(revoked_at=None).select_related("study"):
        grant.expires_on, grant.report_due_on = min(grant.expires_on, grant.study.today()), None
        grant.save()
    user.invitations.all().delete()
    devices.turn_off(user=user, by=None)
    tokens.revoke_all(by=user)
    user.api_tokens.exclude(pk__in=user.downloads.exclude(token=None).values("token")).delete()


def _names(user: User) -> set[str]:
    """Return each name and address under which the site has known an account."""
    trail = AuditEntry.objects.filter(actor=user)
    moves = trail.filter(action="account.address_confirmed").values_list("detail", flat=True)
    return {
        user.username,
        user.email,
        *user.signatures.values_list("email", flat=True),
        *trail.values_list("who", flat=True).distinct(),
        *(address for detail in moves for address in detail.values()),
    } - {""}


def _addresses(user: User) -> set[str]:
    """Return the account's addresses, without any that has passed to somebody else."""
    own = {name for name in _names(user) if "@" in name}
    others = User.objects.exclude(pk=user.pk).filter(email__in=own)
    return own - set(others.values_list("email", flat=True))
