"""API tokens. A token says who is asking; what they may have is checked at each request."""

import hashlib
import secrets

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from studies import audit
from studies.errors import Refused
from studies.models import Token, User

# Lets secret scanners, and people, tell what a stray token is.
PREFIX = "civiq_"
MOST = 20


def live(user: User) -> QuerySet[Token]:
    return user.api_tokens.filter(revoked_at=None).order_by("pk")


@transaction.atomic
def create(*, name: str, has_second_factor: bool = False, by: User) -> str:
    """Make a token and return its secret, which cannot be had again."""
    User.objects.select_for_update(no_key=True).get(pk=by.pk)
    if live(by).filter(name=name).exists():
        raise Refused(f"You have a token called “{name}”. Revoke it, or choose another name.")
    if live(by).count() >= MOST:
        raise Refused(f"An account has at most {MOST} tokens. Revoke one first.")
    secret = PREFIX + secrets.token_urlsafe(32)
    by.api_tokens.create(name=name, digest=_digest(secret), has_second_factor=has_second_factor)
    audit.record_of_staff("account.token_created", by, by=by, token=name)
    return secret


@transaction.atomic
def revoke(*, token: Token, by: User) -> None:
    if live(by).filter(pk=token.pk).update(revoked_at=timezone.now()):
        audit.record_of_staff("account.token_revoked", by, by=by, token=token.name)


def revoke_all(*, by: User) -> None:
    live(by).update(revoked_at=timezone.now())


def presented(request: HttpRequest) -> Token | None:
    """Return the live token in the request's `Authorization: Bearer` header, and note the day."""
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        return None
    found = Token.objects.filter(digest=_digest(secret.strip()), revoked_at=None)
    token = found.filter(owner__is_active=True).select_related("owner").first()
    now = timezone.now()
    # A write for each request would keep respondents waiting while a script polls.
    if token and (token.used_at is None or token.used_at.date() != now.date()):
        found.update(used_at=now)
    return token


def _digest(secret: str) -> str:
    """Hash a token's secret. A fast hash is enough for 256 random bits."""
    return hashlib.sha256(secret.encode()).hexdigest()
