"""Recognise a browser in which an account has signed in before, by OWASP's device cookies.

Such a browser has allowances of its own, which a stranger's wrong guesses cannot use up. The cookie
signs nobody in and names nobody. It holds marks: each is a random name, signed together with one
secret of one account, so a new password or app voids the marks that were made under the old one.
"""

import secrets
from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare, salted_hmac

from studies.models import User

COOKIE = "known-browser"
LIFE = timedelta(days=365)
# Several people may sign in at one desk, and each leaves up to two marks.
MOST_MARKS = 20


def password_of(user: User) -> str:
    """Return the secret to which a browser's standing for passwords and reset links is tied."""
    return f"password {user.pk} {user.password}"


def mark_for(request: HttpRequest, secret: str) -> str | None:
    """Return this browser's mark for a secret, if it has one."""
    for mark in _marks(request):
        if constant_time_compare(mark, _mark(mark.partition("-")[0], secret)):
            return mark
    return None


def remember(request: HttpRequest, response: HttpResponse, proven: Iterable[str]) -> None:
    """Give the browser a mark for each secret. Call it only after a complete sign-in."""
    own = [mark_for(request, secret) or _mark(secrets.token_hex(8), secret) for secret in proven]
    response.set_cookie(
        COOKIE,
        ".".join(list(dict.fromkeys([*own, *_marks(request)]))[:MOST_MARKS]),
        max_age=LIFE,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def _marks(request: HttpRequest) -> list[str]:
    marks = request.COOKIES.get(COOKIE, "").split(".")[:MOST_MARKS]
    return [mark for mark in marks if mark.isascii() and mark.replace("-", "").isalnum()]


def _mark(name: str, secret: str) -> str:
    return f"{name}-{salted_hmac(COOKIE, f'{name} {secret}', algorithm='sha256').hexdigest()[:32]}"
