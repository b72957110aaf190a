"""Keep the dashboard's stored counts up to date. Only the worker does so, never a page."""

import time

from studies.jobs.chores import EVERY_SECONDS, chore, memory
from studies.models import Study
from surveys.dashboard import snapshots
from surveys.pace import surges
from surveys.quality import settings, summary
from surveys.sampling import pilot

# A recount reads every answer. Spacing long ones out leaves the processor to respondents.
REST_PER_SECOND = 20

_resting_until: dict[int, float] = memory(__name__)


@chore
def refresh_everywhere() -> None:
    """Refresh each study that has rested since its last recount."""
    for study in Study.objects.filter(survey__isnull=False):
        if time.monotonic() >= _resting_until.get(study.pk, 0):
            began = time.thread_time()
            refresh(study)
            rest = REST_PER_SECOND * (time.thread_time() - began) - EVERY_SECONDS
            _resting_until[study.pk] = time.monotonic() + rest


def refresh(study: Study) -> None:
    """Recount arrivals, and remake whichever is due of the snapshot, flags and pilot's reading."""
    surges.recount(study)
    due = [part for part in (snapshots, summary, pilot) if part.is_due(study)]
    if not due:
        return
    # Every web process loads this module; only the worker needs the numerics.
    from surveys.export import answer_columns
    from surveys.quality import study_flags

    basis = settings.basis_of(study)
    judged = study_flags.judge(study, answer_columns.answers_of(study, "part"))
    for part in due:
        part.remake(study, judged, basis)
