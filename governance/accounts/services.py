"""Accounts of outsiders, and anybody's email address.

Nothing is stored until the mailed link is used, and the password is chosen only then. So an
address in `User.email` is always confirmed, and nobody can hold an address that is not theirs.
An outsider's username is that address, so nobody can sign up under a colleague's name either.
"""

from datetime import timedelta

from django.core import signing
from django.db import IntegrityError, transaction
from django.http import HttpRequest
from django.urls import reverse

from governance.accounts import deletion
from studies import audit
from studies.accounts import account_mail, addresses, known_browsers, password_links, staff, welcome
from studies.errors import Refused
from studies.models import Membership, User
from studies.ratelimit import Pace

PER_BROWSER = Pace("links for a known browser", burst=3, every=timedelta(minutes=20))


@transaction.atomic
def send_link(*, email: str, may_sign_up: bool, onward: str = "") -> None:
    """Mail a link into the address's account. If it has none, offer one only if `may_sign_up`.

    Only the mail says which it was, so the page tells nobody who has an account.
    """
    account_mail.slow(email)
    if user := _account_at(email):
        _send_reset(user)
    elif newcomers := _awaited_at(email):
        for each in newcomers:
            welcome.mail_link(each.user, each.study)
    elif not may_sign_up:
        account_mail.send(email, "unknown")
    elif addresses.holders(email):
        account_mail.send(email, "taken")
    else:
        token = signing.dumps([email, onward], salt="sign-up")
        account_mail.send(email, "sign_up", path=reverse("finish-sign-up", args=[token]))


@transaction.atomic
def send_own_link(*, email: str, request: HttpRequest) -> bool:
    """Mail a reset link if the account knows this browser, whatever strangers have asked for."""
    user = _account_at(email)
    mark = user and known_browsers.mark_for(request, known_browsers.password_of(user))
    if not (user and mark and PER_BROWSER.allows(user.pk)):
        return False
    _send_reset(user)
    return True


def read_sign_up(token: str) -> tuple[str, str]:
    """Return the address that a link confirms, and the page to go on to."""
    email, onward = addresses.read_link(token, "sign-up")
    if addresses.holders(email):
        raise Refused(addresses.SPENT)
    return email, onward


def sign_up(*, token: str, password: str) -> User:
    email, _ = read_sign_up(token)
    try:
        with transaction.atomic():
            return User.objects.create_user(email, email, password)
    except IntegrityError:
        raise Refused(addresses.SPENT) from None


@transaction.atomic
def confirm_address(*, token: str, by: User) -> None:
    """Give an account the address that a link confirms, and delete an empty one that has it."""
    email, before = addresses.read_address(token, by), by.email
    if email == before:
        return
    for empty in addresses.holders(email, but=by):
        # Whoever reads this address's mail owns that account, since they could reset it.
        deletion.delete_account(user=empty, by=empty)
    if by.username == before:
        by.username = email
    by.email, by.unconfirmed_email = email, ""
    by.save(update_fields=["username", "email", "unconfirmed_email"])
    audit.record_of_account("account.address_confirmed", by=by, address=email, before=before)
    account_mail.send(before, "moved", email=email)


def _account_at(email: str) -> User | None:
    return User.objects.filter(email__iexact=email, is_active=True).first()


def _awaited_at(email: str) -> list[Membership]:
    """Return a membership of each newcomer who was invited at this address and has not come."""
    invited = Membership.objects.filter(user__unconfirmed_email=email)
    one_each = {each.user_id: each for each in invited.select_related("user", "study")}
    return [each for each in one_each.values() if staff.may_welcome(each.user, each.study)]


def _send_reset(user: User) -> None:
    path = password_links.path_for(user, "reset-password")
    account_mail.send(user.email, "reset", path=path, username=user.username)
