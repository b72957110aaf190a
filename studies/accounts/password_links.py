"""The link at which someone chooses a password, and its page. It works once, for three days."""

from typing import Any

from django.contrib.auth.tokens import default_token_generator
from django.contrib.auth.views import PasswordResetConfirmView
from django.urls import reverse, reverse_lazy
from django.utils.http import urlsafe_base64_encode

from studies.models import User


def path_for(user: User, route: str) -> str:
    """Return the link's path. `route` is "welcome" for a first password, or "reset-password"."""
    account = urlsafe_base64_encode(str(user.pk).encode())
    return reverse(route, args=[account, default_token_generator.make_token(user)])


class ChoosePassword(PasswordResetConfirmView):
    """The page behind such a link, which signs its owner in."""

    template_name = "studies/choose_password.html"
    success_url = reverse_lazy("front")
    post_reset_login = True


class Welcome(ChoosePassword):
    """The page for a new member of staff."""

    extra_context = {"is_new": True, "is_invited": True}

    def get_user(self, uidb64: str) -> Any:
        """Take no account that has a password: a reset also revokes its tokens, and is audited."""
        user = super().get_user(uidb64)
        return None if user is None or user.has_usable_password() else user
