"""Accounts of outsiders, and anybody's email address.

Nothing is stored until the mailed link is used, and the password is chosen only then. So an
address in `User.email` is always confirmed, and nobody can hold an address that is not theirs.
An outsider's username is that address, so nobody can sign up under a colleague's name either.
"""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core import signing
from django.db import IntegrityError, transaction
from django.db.models import Q
from django.http import HttpRequest
from django.urls import reverse

from studies import audit, mail
from studies.accounts import known_browsers, password_links
from studies.errors import Refused
from studies.models import Study, User
from studies.ratelimit import Pace

PER_MAILBOX = Pace("links to a mailbox", burst=3, every=timedelta(minutes=20))
PER_BROWSER = Pace("links for a known browser", burst=3, every=timedelta(minutes=20))
PER_SITE = Pace("links to anyone", burst=100, every=timedelta(seconds=30))
SPENT = "It was used already, or is more than three days old."


@transaction.atomic
def send_link(*, email: str, onward: str = "") -> None:
    """Mail a link for signing up or, if the address has an account, for a new password.

    Only the mail says which it was, so the page tells nobody who has an account.
    """
    if user := _account_at(email):
        _mail(email, "reset", path=reset_path(user), username=user.username)
    elif _is_taken(email):
        _mail(email, "taken")
    else:
        token = signing.dumps([email, onward], salt="sign-up")
        _mail(email, "sign_up", path=reverse("finish-sign-up", args=[token]))


@transaction.atomic
def send_own_link(*, email: str, request: HttpRequest) -> bool:
    """Mail a reset link if the account knows this browser, whatever strangers have asked for."""
    user = _account_at(email)
    mark = user and known_browsers.mark_for(request, known_browsers.password_of(user))
    if not (user and mark and PER_BROWSER.allows(user.pk)):
        return False
    _send(email, "reset", path=reset_path(user), username=user.username)
    return True


def reset_path(user: User) -> str:
    """Return the link at which someone who has forgotten their password chooses another."""
    return password_links.path_for(user, "reset-password")


def read_sign_up(token: str) -> tuple[str, str]:
    """Return the address that a link confirms, and the page to go on to."""
    email, onward = _read(token, "sign-up")
    if _is_taken(email):
        raise Refused(SPENT)
    return email, onward


def sign_up(*, token: str, password: str) -> User:
    email, _ = read_sign_up(token)
    try:
        with transaction.atomic():
            return User.objects.create_user(email, email, password)
    except IntegrityError:
        raise Refused(SPENT) from None


@transaction.atomic
def ask_to_confirm(*, email: str, by: User) -> None:
    if _is_taken(email, but=by):
        _mail(email, "taken")
    else:
        token = signing.dumps([email, by.email], salt=_salt(by))
        _mail(email, "confirm", path=reverse("confirm-address", args=[token]), username=by.username)


def read_address(token: str, user: User) -> str:
    email, before = _read(token, _salt(user))
    if user.email not in (before, email) or _is_taken(email, but=user):
        raise Refused(SPENT)
    return str(email)


@transaction.atomic
def confirm_address(*, token: str, by: User) -> None:
    email, before = read_address(token, by), by.email
    if email == before:
        return
    if by.username == before:
        by.username = email
    by.email = email
    by.save(update_fields=["username", "email"])
    record("account.address_confirmed", by=by, address=email, before=before)
    if before:
        _send(before, "moved", email=email)


def record(action: str, *, by: User, **detail: str) -> None:
    """Tell each study that relies on this account of a change in who controls it."""
    studies = Study.objects.all()
    if not by.is_superuser:
        signed = by.signatures.values("covenant__study")
        studies = studies.filter(Q(pk__in=by.memberships.values("study")) | Q(pk__in=signed))
    for study in studies:
        audit.record(action, by, study=study, by=by, **detail)


def _account_at(email: str) -> User | None:
    return User.objects.filter(email__iexact=email, is_active=True).first()


def _salt(user: User) -> str:
    """Return a salt under which a link works only for this account and this password."""
    return f"address {user.pk} {user.password}"


def _read(token: str, salt: str) -> Any:
    try:
        return signing.loads(token, salt=salt, max_age=settings.PASSWORD_RESET_TIMEOUT)
    except signing.BadSignature:
        raise Refused(SPENT) from None


def _is_taken(email: str, *, but: User | None = None) -> bool:
    holders = User.objects.filter(Q(email__iexact=email) | Q(username__iexact=email))
    return (holders.exclude(pk=but.pk) if but else holders).exists()


def _mail(email: str, template: str, **context: str) -> None:
    # Many providers deliver a.b+c@ to ab@, which would otherwise get around the pace.
    name, _, host = email.rpartition("@")
    mailbox = f"{name.partition('+')[0].replace('.', '')}@{host}"
    if not PER_MAILBOX.allows(mailbox):
        raise Refused(
            "Several links went to this address just now. "
            "Look for them, also among spam, or try again in 20 minutes."
        )
    if not PER_SITE.allows():
        raise Refused("Many people are asking for links just now. Try again in a minute.")
    _send(email, template, **context)


def _send(to: str, template: str, **context: str) -> None:
    name = f"governance/applications/mail/{template}.txt"
    mail.send(study=None, to=[to], template=name, context=context)
