"""An account's app and spare codes, and a study's demand for them."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django_otp import devices_for_user, match_token
from django_otp.models import Device
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from studies import access, audit
from studies.accounts import known_browsers
from studies.errors import Refused
from studies.models import Study, User
from studies.ratelimit import Pace

SPARE_CODES = 8
OWN_TRIES = Pace("codes from a known browser", burst=5, every=timedelta(hours=6))
_WRONG = "That code is wrong or used. Wait a moment, then type the one that your app shows now."


def is_on(user: User) -> bool:
    return TOTPDevice.objects.filter(user=user, confirmed=True).exists()


def app_secret(user: User) -> str | None:
    """Return the secret to which a browser's standing for codes is tied, if there is an app."""
    app = TOTPDevice.objects.filter(user=user, confirmed=True).first()
    return f"app {user.pk} {app.key}" if app else None


def studies_that_require(user: User) -> QuerySet[Study]:
    """Return the studies that ask a second factor of this member of staff or grant holder."""
    own = Q(memberships__user=user) | Q(grants__holder=user, grants__revoked_at=None)
    return Study.objects.filter(own, needs_second_factor=True).distinct()


def spare_codes_left(user: User) -> int:
    return StaticToken.objects.filter(device__user=user).count()


@transaction.atomic
def pending(user: User) -> TOTPDevice:
    """Return the account's app that awaits its first code.

    It stays the same until it is confirmed, so that a reload does not spoil a scanned code.
    """
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
    return TOTPDevice.objects.get_or_create(user=user, confirmed=False, name="app")[0]


def turn_on(*, code: str, by: User) -> tuple[Device, list[str]]:
    """Turn the second factor on, and return it with the spare codes, which no page shows again."""
    with transaction.atomic():
        app = pending(by)
        # A wrong code must be committed too, since it slows the next try.
        if not is_on(by) and app.verify_token(_tidy(code)):
            app.confirmed = True
            app.save()
            spare = StaticDevice.objects.create(user=by, name="spare codes")
            codes = [StaticToken.random_token() for _ in range(SPARE_CODES)]
            StaticToken.objects.bulk_create(StaticToken(device=spare, token=c) for c in codes)
            audit.record_of_staff("account.second_factor_on", by, by=by)
            return app, codes
    raise Refused(_WRONG)


def check(request: HttpRequest, user: User, code: str) -> Device:
    """Return the device that takes the code.

    Each wrong code doubles the wait for the next. A known browser has a few tries apart from that.
    """
    secret = app_secret(user)
    mark = secret and known_browsers.mark_for(request, secret)
    match = _match_at_once if mark and OWN_TRIES.allows(mark) else match_token
    if not (device := match(user, _tidy(code))):
        raise Refused(_WRONG)
    if mark:
        OWN_TRIES.refill(mark)
    return device


@transaction.atomic
def _match_at_once(user: User, code: str) -> Device | None:
    """Try a code without django-otp's wait, which a wrong one leaves as it was."""
    for device in devices_for_user(user, for_verify=True):
        with transaction.atomic():
            device.throttle_reset(commit=False)
            if device.verify_token(code):
                return device
            transaction.set_rollback(True)
    return None


@transaction.atomic
def turn_off(*, user: User, by: User | None) -> None:
    """Remove an account's second factor.

    Its owner does so after giving a code or opening a recovery link, and the operator on request.
    """
    if is_on(user):
        audit.record_of_staff("account.second_factor_off", user, by=by)
    for model in (TOTPDevice, StaticDevice):
        model.objects.filter(user=user).delete()
    # Whoever found the lost phone may have made a token with it.
    user.api_tokens.update(has_second_factor=False)


@transaction.atomic
def require(*, study: Study, is_required: bool, by: User | None) -> None:
    access.MANAGE_STAFF.require(by, study)
    changing = Study.objects.filter(pk=study.pk).exclude(needs_second_factor=is_required)
    if changing.update(needs_second_factor=is_required):
        action = "required" if is_required else "optional"
        audit.record(f"staff.second_factor_{action}", study, study=study, by=by)


def _tidy(code: str) -> str:
    return "".join(code.lower().split())
