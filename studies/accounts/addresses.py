"""An account's email address, which counts only once a link that was mailed to it is opened."""

from typing import Any

from django import forms
from django.conf import settings
from django.core import signing
from django.core.validators import RegexValidator
from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse

from studies.accounts import account_mail, ties
from studies.errors import Refused
from studies.models import User

SPENT = "It was used already, or is more than three days old."


class AddressField(forms.EmailField):
    """An address in lower case.

    It takes ASCII only, since a database may fold a look-alike letter into that of somebody
    else's address.
    """

    def __init__(self, *, is_own: bool = True, **more: Any) -> None:
        super().__init__(
            label=f"Email address{'' if more.get('required', True) else ' (optional)'}",
            max_length=150,
            validators=[
                RegexValidator(r"^[!-~]+$", "Use an address without accents or other scripts.")
            ],
            widget=forms.EmailInput({"autocomplete": "email" if is_own else "off"}),
            **more,
        )

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").lower()


def holders(email: str, *, but: User | None = None) -> QuerySet[User]:
    """Return the accounts that have this address, as their address or their username."""
    found = User.objects.filter(Q(email__iexact=email) | Q(username__iexact=email))
    return found.exclude(pk=but.pk) if but else found


def is_free_for(email: str, user: User) -> bool:
    """Tell whether the account may take this address.

    Staff may take it from an empty account, which is most likely a second one of their own.
    """
    others = holders(email, but=user)
    return not others or (user.memberships.exists() and all(map(ties.is_empty, others)))


@transaction.atomic
def ask_to_confirm(*, email: str, by: User) -> None:
    if is_free_for(email, by):
        path = reverse("confirm-address", args=[signing.dumps([email, by.email], salt=_salt(by))])
        account_mail.send_slowly(email, "confirm", path=path, username=by.username)
    else:
        account_mail.send_slowly(email, "taken")
    by.unconfirmed_email = "" if email == by.email else email
    by.save(update_fields=["unconfirmed_email"])


def read_address(token: str, user: User) -> str:
    """Return the address that a link confirms for this account."""
    email, before = read_link(token, _salt(user))
    if user.email not in (before, email) or not is_free_for(email, user):
        raise Refused(SPENT)
    return str(email)


def read_link(token: str, salt: str) -> Any:
    try:
        return signing.loads(token, salt=salt, max_age=settings.PASSWORD_RESET_TIMEOUT)
    except signing.BadSignature:
        raise Refused(SPENT) from None


def _salt(user: User) -> str:
    """Return a salt under which a link works only for this account and this password."""
    return f"address {user.pk} {user.password}"
