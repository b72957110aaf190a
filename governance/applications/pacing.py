"""Keep what outsiders can set off, mail above all, to a pace that all processes share."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from governance.applications.models import Allowance
from studies import guessing
from studies.errors import Refused


@dataclass(frozen=True)
class Pace:
    """`burst` at once, and then one `every` so often."""

    name: str
    burst: int
    every: timedelta

    @transaction.atomic
    def allows(self, whom: object = "") -> bool:
        """Use one of the allowance, if one is left."""
        key = salted_hmac(self.name, str(whom), algorithm="sha256").hexdigest()
        now = timezone.now()
        rows = Allowance.objects.select_for_update()
        allowance, _ = rows.get_or_create(key=key, defaults={"whole_at": now})
        allowance.whole_at = max(allowance.whole_at, now) + self.every
        if allowance.whole_at - now > self.burst * self.every:
            return False
        allowance.save()
        return True


_WRITING = Pace("an applicant's writing", burst=20, every=timedelta(minutes=10))


def slow_writer(user_id: int) -> None:
    """Each submission, message and report of an applicant mails the staff."""
    if not _WRITING.allows(user_id):
        raise Refused("You have sent a lot in a short time. Try again in ten minutes.")


def slow_visitor(request: HttpRequest) -> None:
    """A network address is never stored, so this count stays in the process's memory."""
    visitor = f"visitor {request.META['REMOTE_ADDR']}"
    if guessing.must_wait(visitor):
        raise Refused("Too many forms came from your network. Wait a few seconds, then try again.")
    guessing.missed(visitor)


def forget_whole() -> None:
    Allowance.objects.filter(whole_at__lt=timezone.now()).delete()
