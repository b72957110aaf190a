"""Rate limits: on wrong guesses from one network address, and on anything that all processes share.

Guessing is slowed without shutting out a hall that shares one address.

Only wrong codes count, the allowance refills within seconds, and only the form for codes waits.
Who guessed stays in this process's memory, as a hash that many share.
"""

import secrets
import threading
import zlib
from dataclasses import dataclass
from datetime import timedelta
from time import monotonic

from django.db import transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from studies.jobs.chores import chore
from studies.models import Allowance

BURST = 60
PER_SECOND = 2
BUCKETS = 1024

_seed = secrets.randbits(32)
_lock = threading.Lock()
# When each bucket's allowance will be whole again.
_whole_at = [0.0] * BUCKETS


def must_wait(guesser: str) -> bool:
    return _whole_at[_bucket(guesser)] - monotonic() > BURST / PER_SECOND


def record_failure(guesser: str) -> None:
    bucket = _bucket(guesser)
    with _lock:
        _whole_at[bucket] = max(_whole_at[bucket], monotonic()) + 1 / PER_SECOND


def _bucket(guesser: str) -> int:
    return zlib.crc32(guesser.encode(), _seed) % BUCKETS


@dataclass(frozen=True)
class Pace:
    """A rate limit that allows `burst` at once, and then one `every` so often."""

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
