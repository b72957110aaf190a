"""Delete the times of day that pace no longer needs."""

from datetime import timedelta

from django.utils import timezone

from studies.jobs.chores import chore
from surveys.pace.models import CoinWait, Stopwatch

# By then anyone could have read a block and all its spares. It is shorter than a lease.
STOPWATCH_LIFE = timedelta(minutes=10)


@chore
def forget_times() -> None:
    """Delete the waits that have ended, and the stopwatches of blocks too old to be rushed."""
    now = timezone.now()
    CoinWait.objects.filter(ends_at__lte=now).delete()
    Stopwatch.objects.filter(started_at__lte=now - STOPWATCH_LIFE).delete()
