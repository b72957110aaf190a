"""The link at which someone chooses a password, and its page. It works once, for three days."""

import secrets
from typing import Any

from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.contrib.auth.views import PasswordResetConfirmView
from django.urls import reverse, reverse_lazy
from django.utils.http import urlsafe_base64_encode

from studies.models import User


class Links(PasswordResetTokenGenerator):
    """Django's tokens, which `void` can end before their time."""

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        return f"{super()._make_hash_value(user, timestamp)}{user.link_salt}"


class MailedWelcomes(Links):
    """Tokens that go only to an invited address, and so prove that address."""

    key_salt = "welcome by mail"

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        return f"{super()._make_hash_value(user, timestamp)} {user.unconfirmed_email}"


LINKS, MAILED_WELCOMES = Links(), MailedWelcomes()


def path_for(user: User, route: str, tokens: Links = LINKS) -> str:
    """Return the link's path. `route` is "welcome" for a first password, or "reset-password"."""
    account = urlsafe_base64_encode(str(user.pk).encode())
    return reverse(route, args=[account, tokens.make_token(user)])


def void(user: User) -> None:
    """End every welcome link and reset link that has been made for the account."""
    user.link_salt = secrets.token_hex(16)
    user.save(update_fields=["link_salt"])


def is_open_to(user: User) -> bool:
    """Tell whether a link can work for the account. A first password needs a role to go with it."""
    is_wanted = user.has_usable_password() or user.is_superuser or user.memberships.exists()
    return user.is_active and is_wanted


class ChoosePassword(PasswordResetConfirmView):
    """The page behind such a link, which signs its owner in."""

    template_name = "studies/choose_password.html"
    success_url = reverse_lazy("front")
    post_reset_login = True
    token_generator = LINKS

    def get_user(self, uidb64: str) -> Any:
        user: Any = super().get_user(uidb64)
        return user if user and is_open_to(user) else None
