"""Delete a closed study's respondents once their last day has passed.

A clock can be wrong by years, and a deletion cannot be undone. So the calendar's word is not
enough: workers also count the time that passes while they run, on a clock that cannot be set. Where
that count falls short, because the site was down or the calendar is wrong, a lead decides.
"""

import time
from datetime import UTC, date, datetime, timedelta
from typing import Any

from django.db import transaction
from django.dispatch import receiver
from django.utils import timezone

from studies import audit, closing, mail
from studies.errors import Refused
from studies.jobs.chores import chore, memory
from studies.models import Countdown, Role, Study, User

# No more is counted between two rounds, in case a virtual machine's steady clock leaps too.
LONGEST_STEP = timedelta(hours=6)
# Restarts leave the count a little behind, which is no reason to trouble anyone.
PATIENCE = timedelta(hours=12)
REMIND_EVERY = timedelta(days=7)

# By study: the count that this process last saw, and the steady clock's reading then.
_last_seen: dict[int, tuple[datetime, float]] = memory(__name__)


@receiver(closing.closed)
def start_counting(study: Study, **_: Any) -> None:
    Countdown.objects.update_or_create(study=study, defaults={"counted_to": timezone.now()})


@chore
def delete_when_due() -> None:
    for study in Study.objects.exclude(closed_on=None).filter(is_forgotten=False):
        with transaction.atomic():
            countdown = _count(study)
            if not study.is_forgetting:
                continue
            if Countdown.has_run_out(study):
                closing.forget.start(study=study, by=None)
            elif countdown.counted_to < study.deadline - PATIENCE:
                _remind_leads(countdown)


def awaits_confirmation(study: Study) -> bool:
    """Tell whether the calendar calls for the deletion while the count does not yet."""
    return study.is_forgetting and not (study.is_forgotten or Countdown.has_run_out(study))


@transaction.atomic
def confirm(*, study: Study, today: date, by: User | None) -> None:
    """Start the deletion on a lead's word for the date, which is a reading of another clock."""
    closing.CLOSE.require(by, study)
    study = Study.lock(study.pk)
    if not awaits_confirmation(study):
        return
    assert study.keep_until is not None
    if today <= study.keep_until:
        raise Refused(
            "Then the last day has not passed, and nothing was deleted. "
            "Ask whoever runs this site to set the server’s clock right."
        )
    Countdown.objects.update_or_create(study=study, defaults={"counted_to": study.deadline})
    audit.record("study.deletion_confirmed", study, study=study, by=by, today=today.isoformat())
    closing.forget.start(study=study, by=by)


def _count(study: Study) -> Countdown:
    """Move the study's count on by the time since this process last looked.

    Each process adds to the count that it saw itself, so that several never count an hour twice.
    """
    assert study.closed_on is not None
    earliest = datetime.combine(study.closed_on, datetime.min.time(), UTC)
    countdown, _ = Countdown.objects.select_for_update().get_or_create(
        study=study, defaults={"counted_to": earliest}
    )
    now = time.monotonic()
    seen, then = _last_seen.get(study.pk, (countdown.counted_to, now))
    step = min(timedelta(seconds=now - then), LONGEST_STEP)
    countdown.counted_to = max(countdown.counted_to, seen + step)
    countdown.save()
    _last_seen[study.pk] = (countdown.counted_to, now)
    return countdown


def _remind_leads(countdown: Countdown) -> None:
    if countdown.reminded_at and countdown.counted_to - countdown.reminded_at < REMIND_EVERY:
        return
    countdown.reminded_at = countdown.counted_to
    countdown.save()
    study = countdown.study
    leads = study.memberships.filter(role=Role.LEAD).values_list("user__email", flat=True)
    context = {"study": study, "today": study.today()}
    mail.send(study=study, to=list(leads), template="studies/deletion_due.txt", context=context)
