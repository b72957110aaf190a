"""Who is asking, and whether the pages' rule lets them."""

from typing import Any

from django.http import HttpRequest
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication

from studies import access
from studies.access import Rule, StaffRequest
from studies.accounts import tokens
from studies.api.errors import Problem
from studies.models import Token, User


class ApiRequest(StaffRequest):
    """A request with a token. It has `study` and `roles` only on a route with a rule."""

    auth: Token


class BearerToken(BaseAuthentication):
    def authenticate(self, request: HttpRequest) -> tuple[User, Token]:
        if token := tokens.presented(request):
            return token.owner, token
        advice = "Send `Authorization: Bearer TOKEN`, with a live token from /account/tokens/."
        raise Problem(401, "bad_token", advice)


class BearerTokenScheme(OpenApiAuthenticationExtension):
    target_class = BearerToken
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


def admit(request: ApiRequest, study: str, needs: Rule) -> None:
    """Check a token against a study's rule, as `staff_page` checks a session."""
    access.enter(request, study)
    if request.study.needs_second_factor and not request.auth.has_second_factor:
        raise Problem(
            403,
            "second_factor",
            "This study requires two-factor sign-in. Sign in that way, and make a new token.",
        )
    if not needs.admits(request.roles):
        raise needs.denial()
