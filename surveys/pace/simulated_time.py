"""Let time pass for simulated people, who answer at a machine's speed. No page calls this."""

from datetime import timedelta

from django.db.models import F

from surveys import sql
from surveys.pace.models import CoinWait, Stopwatch

SECONDS_A_BLOCK = 90


def let_pass(seconds: float = SECONDS_A_BLOCK, *, key: int | None = None) -> None:
    """Age every stopwatch and wait for coins, or only those of the respondent with this key.

    The rules then apply as they do to anyone. It works through the database, so it also reaches a
    server in another process.
    """
    passed = timedelta(seconds=seconds)
    stopwatches, waits = Stopwatch.objects.all(), CoinWait.objects.all()
    if key is not None:
        stopwatches, waits = stopwatches.filter(respondent=key), waits.filter(holder=key)
    with sql.writing():
        stopwatches.update(started_at=F("started_at") - passed)
        waits.update(ends_at=F("ends_at") - passed)
