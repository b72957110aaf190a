"""Hold something to a pace that all processes share."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from studies.chores import chore
from studies.models import Allowance


@dataclass(frozen=True)
class Pace:
    """`burst` at once, and then one `every` so often."""

    name: str
    burst: int
    every: timedelta

    @transaction.atomic
    def allows(self, whom: object = "") -> bool:
        """Use one of the allowance, if one is left."""
        now, rows = timezone.now(), Allowance.objects.select_for_update()
        allowance, _ = rows.get_or_create(key=self._key(whom), defaults={"whole_at": now})
        allowance.whole_at = max(allowance.whole_at, now) + self.every
        if allowance.whole_at - now > self.burst * self.every:
            return False
        allowance.save()
        return True

    def refill(self, whom: object) -> None:
        Allowance.objects.filter(key=self._key(whom)).delete()

    def _key(self, whom: object) -> str:
        return salted_hmac(self.name, str(whom), algorithm="sha256").hexdigest()


@chore
def forget_whole() -> None:
    Allowance.objects.filter(whole_at__lt=timezone.now()).delete()
