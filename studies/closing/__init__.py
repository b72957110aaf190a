"""Close a study, and later delete its respondents' rows. Each package says what it does then."""

from datetime import date

from django.db import transaction
from django.dispatch import Signal
from django.urls import reverse

from studies import audit, jobs
from studies.access import rule
from studies.errors import Refused
from studies.jobs import worker
from studies.models import Countdown, Job, Role, Study, User

CLOSE = rule("close the study", Role.LEAD)

# Sent with `study` and `by`, inside the transaction that closes it.
closed = Signal()
# Sent with `study`, once its closing or a new last day is committed.
last_day_set = Signal()
# Sent with `study` and `job`, outside any transaction, and again after a crash.
forgetting = Signal()


@transaction.atomic
def close(*, study: Study, keep_until: date, by: User | None) -> None:
    """Close the study and set the last day for its answers. If it is closed, move that day."""
    CLOSE.require(by, study)
    # Closing waits for whoever is joining or withdrawing. On PostgreSQL, `Study.lock` would keep
    # them from adding a row that refers to the study, and the two would deadlock.
    study = Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    today = study.today()
    if study.keep_until == keep_until:
        return
    if study.is_forgetting:
        raise Refused("The last day has passed, so it can no longer be moved.")
    if keep_until < today:
        raise Refused("Choose today or a later day. The answers are deleted the day after it.")
    is_new = not study.closed_on
    study.closed_on, study.keep_until = study.closed_on or today, keep_until
    study.save(update_fields=["closed_on", "keep_until"])
    action = "study.closed" if is_new else "study.retention_changed"
    audit.record(action, study, study=study, by=by, keep_until=keep_until.isoformat())
    if is_new:
        closed.send(Study, study=study, by=by)
    transaction.on_commit(lambda: last_day_set.send(Study, study=study))


@transaction.atomic
def close_again(study: Study, *, closed_on: date, keep_until: date) -> None:
    """Repeat a closing that a restore has undone, even if its last day has passed."""
    is_new = not study.closed_on
    if study.keep_until == keep_until:
        return
    study.closed_on, study.keep_until = study.closed_on or closed_on, keep_until
    study.save(update_fields=["closed_on", "keep_until"])
    audit.record("study.closed_again", study, study=study, by=None, keep_until=str(keep_until))
    if is_new:
        closed.send(Study, study=study, by=None)
        # One reading of the clock must not pass for the time that workers have counted.
        Countdown.objects.filter(study=study).delete()


def require_open(study: Study) -> None:
    if Study.objects.filter(pk=study.pk).exclude(closed_on=None).exists():
        raise Refused("This study is closed, and takes no more answers.")


@jobs.kind(
    "forgetting",
    title="Deleting individual answers",
    rule=CLOSE,
    is_urgent=True,
    if_cancelled=(
        "What it had deleted is gone. The last day has passed, so the site goes on to delete the "
        "rest by itself, about a minute later."
    ),
)
def forget(job: Job) -> str:
    if not Countdown.has_run_out(job.study):
        raise Refused("The site has not seen the last day pass, so nothing was deleted.")
    forgetting.send(Study, study=job.study, job=job)
    with transaction.atomic():
        if Study.objects.filter(pk=job.study_id, is_forgotten=False).update(is_forgotten=True):
            audit.record("study.rows_deleted", job.study, study=job.study, by=None)
    return reverse("closing", args=[job.study.slug])


def forget_again(study: Study, *, has_workers: bool) -> None:
    """Repeat a deletion that a restore has undone, before anyone can read those rows."""
    if study.is_forgotten or (has_workers and Countdown.has_run_out(study)):
        return
    Countdown.objects.update_or_create(study=study, defaults={"counted_to": study.deadline})
    with worker.as_command(forget, study) as job:
        job.result_url = forget.work(job)
