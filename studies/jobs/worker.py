"""Run jobs. A job whose worker dies is taken up again when its lease runs out."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from studies import jobs, mail
from studies.errors import Refused
from studies.jobs import KINDS, LISTENERS, Cancelled, GaveWay, Kind, OutOfBudget, chores
from studies.models import Job, Study
from tabular.errors import UserError
from tabular.steps import listening

LEASE = timedelta(seconds=30)
# Nobody takes a command's job over, so its lease can be short: a rerun soon knows that it died.
COMMAND_LEASE = timedelta(seconds=6)
MOST_CRASHES = 5
MAIL_EVERY_SECONDS = 1
OUTAGE_SECONDS = 5
_OUTAGES = (OperationalError, InterfaceError)

Status = Job.Status

logger = logging.getLogger(__name__)


def run_next() -> bool:
    """Run the job that has waited longest of those that nobody holds. False if there is none."""
    job = _unheld().order_by("queued_at", "pk").first()
    if job is not None:
        run(job)
    return job is not None


def take_turn() -> bool:
    """Run the next job, and say whether there was one."""
    return bool(_despite_outages(run_next))


def wanted() -> int:
    """Return how many workers the jobs could use, or 0 if none waits for a worker."""
    active = Job.objects.filter(status__in=Job.ACTIVE, is_command=False)
    return _despite_outages(lambda: active.count() if _unheld().exists() else 0)


def _despite_outages(read_queue: Callable[[], int]) -> int:
    """Outlive a restart of the database or a full disk, during which the result is 0."""
    try:
        connection.close_if_unusable_or_obsolete()
        return read_queue()
    except _OUTAGES:
        logger.exception("The queue of jobs cannot be read")
        connection.close()
        time.sleep(OUTAGE_SECONDS)
        return 0


def run(job: Job) -> None:
    """Run the job, unless another worker claims it first."""
    if not _claim(job):
        return
    try:
        with _holding(job, LEASE), listening(jobs.step_reporter(job)):
            if job.status == Status.STOPPING:
                raise Cancelled
            if job.crashes >= MOST_CRASHES:
                raise Refused(f"The worker stopped {MOST_CRASHES} times while it ran this job.")
            job.result_url = KINDS[job.kind].work(job)
    except (Cancelled, GaveWay, UserError, PermissionDenied):
        pass  # The job's row tells of these.
    except Exception:
        logger.exception("Job %s failed", job.pk)


@contextmanager
def as_command(
    kind: Kind, study: Study, progress: Callable[[str, int, int], None] = lambda *_: None
) -> Iterator[Job]:
    """Show a command's own work as a job, which staff can follow and cancel.

    `progress` is told of all that the job reports.
    """
    job = study.jobs.create(
        kind=kind.name,
        is_command=True,
        status=Status.RUNNING,
        lease_until=timezone.now() + COMMAND_LEASE,
    )
    LISTENERS[job.pk] = progress
    try:
        with _holding(job, COMMAND_LEASE):
            yield job
    except Cancelled:
        raise Refused("It was cancelled on the site; run it again to go on.") from None
    finally:
        del LISTENERS[job.pk]


def start_sending_mail() -> threading.Lock:
    """Send mail from a thread of its own, so that a sign-in link never waits for a long job."""
    return _repeat(mail.deliver_due, MAIL_EVERY_SECONDS, "Sending mail")


def start_upkeep(*, at_once: bool = True) -> threading.Lock:
    """Do the chores in a thread of their own, so that they never wait for a long job."""
    return _repeat(_keep_up, chores.EVERY_SECONDS, "The upkeep", at_once=at_once)


def stop_between_rounds(loops: Iterable[threading.Lock]) -> bool:
    """Stop these threads for good, unless one is at work. Say whether they were stopped."""
    with ExitStack() as stopped:
        for loop in loops:
            if not loop.acquire(blocking=False):
                return False
            stopped.callback(loop.release)
        stopped.pop_all()
    return True


def _keep_up() -> None:
    chores.do_all()
    for job in _unheld().filter(kind__in=[name for name in KINDS if KINDS[name].is_urgent]):
        run(job)


def _repeat(
    work: Callable[[], object], seconds: float, name: str, *, at_once: bool = True
) -> threading.Lock:
    """Start a thread that repeats `work`, and return the lock that it holds during each round."""
    at_work = threading.Lock()

    def keep_on() -> None:
        if not at_once:
            time.sleep(seconds)
        while True:
            try:
                with at_work:
                    work()
            except Exception:
                logger.exception("%s failed", name)
                connection.close()  # It may be broken; the next round opens another.
            time.sleep(seconds)

    threading.Thread(target=keep_on, daemon=True).start()
    return at_work


def _unheld() -> QuerySet[Job]:
    abandoned = Q(status__in=Job.ACTIVE, lease_until__lt=timezone.now())
    return Job.objects.filter(Q(status=Status.QUEUED) | abandoned, is_command=False)


@transaction.atomic
def _claim(job: Job) -> bool:
    if not _unheld().select_for_update().filter(pk=job.pk):
        return False
    job.refresh_from_db()
    if job.status == Status.QUEUED:
        job.status = Status.RUNNING
    else:
        job.crashes += 1
    job.attempts += 1
    job.lease_until = timezone.now() + LEASE
    job.save()
    return True


@contextmanager
def _holding(job: Job, lease: timedelta) -> Iterator[None]:
    """Keep the job's lease while the block runs, then record how it ended."""
    # The attempt's number fences off a worker that was only slow, and has lost its lease.
    held = Job.objects.filter(pk=job.pk, attempts=job.attempts)
    try:
        with _renewing(held, lease):
            yield
    except GaveWay:
        now = timezone.now()
        held.filter(status=Status.RUNNING).update(
            status=Status.QUEUED, queued_at=now, lease_until=None
        )
        held.filter(status=Status.STOPPING).update(status=Status.CANCELLED, lease_until=None)
        raise
    except BaseException as error:
        # Ctrl+C on a worker, or an outage, leaves its job for whoever is next after its lease.
        if job.is_command or (isinstance(error, Exception) and not isinstance(error, _OUTAGES)):
            status, message = _ending(error)
            held.update(status=status, message=message, lease_until=None)
        raise
    held.update(status=Status.DONE, message="", result_url=job.result_url, lease_until=None)


def _ending(error: BaseException) -> tuple[Status, str]:
    if isinstance(error, Cancelled | KeyboardInterrupt):
        return Status.CANCELLED, ""
    if isinstance(error, OutOfBudget):
        return Status.OUT_OF_BUDGET, str(error)
    if isinstance(error, UserError | PermissionDenied):
        return Status.FAILED, str(error)
    return Status.FAILED, "It hit a fault; the server's log has more."


@contextmanager
def _renewing(held: QuerySet[Job], lease: timedelta) -> Iterator[None]:
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(lease.total_seconds() / 3):
            try:
                held.update(lease_until=timezone.now() + lease)
            except _OUTAGES:  # A long write may hold the database, or it restarted; try again.
                connection.close()
        connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
