"""API tokens. A token says who is asking; what they may have is checked at each request."""

import hashlib
import secrets

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from governance.applications import guard
from governance.grants.models import Token
from studies.errors import Refused
from studies.models import User

# Lets secret scanners, and people, tell what a stray token is.
PREFIX = "civiq_"
MOST = 20


def live(user: User) -> QuerySet[Token]:
    return user.api_tokens.filter(revoked_at=None).order_by("pk")


def create(*, name: str, by: User) -> str:
    """Return the secret, which cannot be had again."""
    with guard.exclusive(by.pk):
        if live(by).filter(name=name).exists():
            raise Refused(f"You have a token called “{name}”. Revoke it, or choose another name.")
        if live(by).count() >= MOST:
            raise Refused(f"An account has at most {MOST} tokens. Revoke one first.")
        secret = PREFIX + secrets.token_urlsafe(32)
        by.api_tokens.create(name=name, digest=_digest(secret))
        return secret


def revoke(*, token_id: int, by: User) -> None:
    live(by).filter(pk=token_id).update(revoked_at=timezone.now())


def revoke_all(*, by: User) -> None:
    live(by).update(revoked_at=timezone.now())


def presented(request: HttpRequest) -> Token | None:
    """The live token in the request's `Authorization: Bearer` header. Its use is noted."""
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        return None
    found = Token.objects.filter(digest=_digest(secret.strip()), revoked_at=None)
    token = found.filter(owner__is_active=True).select_related("owner").first()
    if token:
        found.update(used_at=timezone.now())
    return token


def _digest(secret: str) -> str:
    """A fast hash is enough for 256 random bits."""
    return hashlib.sha256(secret.encode()).hexdigest()
