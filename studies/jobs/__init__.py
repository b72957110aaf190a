"""Background jobs: packages register kinds of job, and pages start, cancel and resume them."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.module_loading import import_string

from studies import access, audit
from studies.access import Rule
from studies.errors import Refused
from studies.models import Job, Role, Study, User
from tabular.steps import Step

SEE_JOBS = access.rule("see background jobs", Role.LEAD, Role.EDITOR, Role.EXPERT, Role.RESEARCHER)

# How long a job that nobody started, such as the upkeep of an index, waits for a long one.
PATIENCE = timedelta(minutes=10)
# A job's page asks for news once a second, so steps are stored no more often than that.
STEP_SECONDS = 1

# Does the job and returns the address of its result. It runs again after a crash, a turn given
# up or a resumption, so it must be safe to repeat.
Work = Callable[[Job], str]


class Cancelled(Exception):
    """`report` raises this to end a job that is no longer its worker's to run."""


class GaveWay(Exception):
    """A long job raises this, once its `turn` is over, to go to the back of the queue."""


class OutOfBudget(Refused):
    """A job raises this when it could go on only with a larger budget."""


@dataclass(frozen=True)
class Kind:
    name: str
    title: str
    rule: Rule
    work: Work
    is_urgent: bool = False  # The upkeep runs it, so that it queues behind no other job.
    set_up: str = ""  # The URL name of a form that starts from the settings of `?job=`.
    upload: str = ""  # The URL name of the form for its file, which a failed job does not keep.
    if_cancelled: str = ""  # What its page says then, unless it simply keeps what it had finished.

    @transaction.atomic
    def start(self, *, study: Study, by: User | None, **arguments: Any) -> Job:
        """Queue a job, or return the same one if it is already under way."""
        self.rule.require(by, study)
        Study.lock(study.pk)
        under_way = (Job.Status.QUEUED, Job.Status.RUNNING)
        for job in study.jobs.filter(kind=self.name, status__in=under_way, is_command=False):
            if job.arguments == arguments:
                return job
        _announce()
        return study.jobs.create(kind=self.name, arguments=arguments, started_by=by)


KINDS: dict[str, Kind] = {}
# By the job's key: where a command shows the progress of a job that it runs itself.
LISTENERS: dict[int, Callable[[str, int, int], None]] = {}


def kind(
    name: str,
    *,
    title: str,
    rule: Rule,
    is_urgent: bool = False,
    set_up: str = "",
    upload: str = "",
    if_cancelled: str = "",
) -> Callable[[Work], Kind]:
    """Register a kind of job. `name` is stored with each job, so it never changes."""

    def register(work: Work) -> Kind:
        KINDS[name] = Kind(name, title, rule, work, is_urgent, set_up, upload, if_cancelled)
        return KINDS[name]

    return register


def report(job: Job, message: str, *, done: int, total: int) -> None:
    """Show progress. A cancelled job ends here, so call this between transactions."""
    held = Job.objects.filter(pk=job.pk, attempts=job.attempts)
    # Only a job that dies again and again at the same point is given up.
    got_further = {"crashes": 0} if done > job.done else {}
    held.update(message=message, done=done, total=total, **got_further)
    job.message = message
    if show := LISTENERS.get(job.pk):
        show(message, done, total)
    stop_if_cancelled(job)


def step_reporter(job: Job) -> Callable[[Step], None]:
    """Return a listener that shows a loop's steps after the stage that was last reported.

    A cancelled job ends there too. Steps within a transaction are passed over, since nobody would
    see them before it ends.
    """
    due = time.monotonic() + STEP_SECONDS

    def show(step: Step) -> None:
        nonlocal due
        if time.monotonic() >= due and not connection.in_atomic_block:
            message = f"{job.message or KINDS[job.kind].title}: {step}"
            Job.objects.filter(pk=job.pk, attempts=job.attempts).update(message=message)
            stop_if_cancelled(job)
            due = time.monotonic() + STEP_SECONDS

    return show


def stop_if_cancelled(job: Job) -> None:
    """End a job that was cancelled. It writes nothing, so a job that waits may call it often."""
    held = Job.objects.filter(pk=job.pk, attempts=job.attempts)
    if not held.exclude(status=Job.Status.STOPPING).exists():
        raise Cancelled


def others_wait() -> bool:
    is_pressing = Q(started_by__isnull=False) | Q(queued_at__lt=timezone.now() - PATIENCE)
    return Job.objects.filter(is_pressing, status=Job.Status.QUEUED).exists()


def turn(seconds: float) -> Callable[[], bool]:
    """Start a long job's turn. The result says whether it is over and another job waits."""
    ends = time.monotonic() + seconds
    return lambda: time.monotonic() > ends and others_wait()


@transaction.atomic
def cancel(*, job: Job, by: User | None) -> None:
    """Stop a job at its next `report`. What it has finished is kept."""
    job = _lock(job, by)
    if job.can_cancel:
        job.status = Job.Status.STOPPING if job.is_held else Job.Status.CANCELLED
        job.attempts += not job.is_held  # fences off a worker that is only slow
        job.save(update_fields=["status", "attempts"])
        audit.record("job.cancelled", job, study=job.study, by=by)


@transaction.atomic
def resume(*, job: Job, by: User | None) -> None:
    """Queue an unfinished job again. From here on it acts in the name of who resumed it."""
    job = _lock(job, by)
    if job.is_command:
        raise Refused("This was started at the command line; run the same command again.")
    if job.can_resume:
        job.status, job.queued_at, job.started_by = Job.Status.QUEUED, timezone.now(), by
        job.crashes, job.message = 0, ""
        job.save()
        _announce()
        audit.record("job.resumed", job, study=job.study, by=by)


def _announce() -> None:
    """Wake a worker once the job is committed. Without a broker, workers look by themselves."""
    if settings.CIVIQ_ON_QUEUEING:
        transaction.on_commit(import_string(settings.CIVIQ_ON_QUEUEING))


def _lock(job: Job, by: User | None) -> Job:
    KINDS[job.kind].rule.require(by, job.study)
    return Job.objects.select_for_update().get(pk=job.pk)
