"""What the staff do while the hall is full, and the verdict on it."""

import math
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.scale.event import checks, large_site, restoring
from benchmarks.scale.event.checks import Span
from benchmarks.scale.event.hall import Hall, Record
from benchmarks.scale.jobs import propose_release
from benchmarks.survey.crowd import print_waits
from governance.releases import decisions
from governance.releases.proposals import STALE
from studies.errors import Refused
from studies.models import Job, Study
from surveys import sql
from weighting.runs.tasks import weigh_study

PHONES = 300
# The staff begin once so many rewards are handed over, and end after so many more withdrawals.
FIRST_REWARDS = LAST_WITHDRAWALS = 10
# Anything that takes longer is stuck.
MOST_SECONDS = 1800


def hold(study: Study) -> bool:
    """The people who answer stay in the study, so a kept one is a little larger afterwards."""
    ((version, fsync),) = sql.rows(
        "SELECT current_setting('server_version'), current_setting('fsync')"
    )
    print(
        f"\n{PHONES} phones, {large_site.WEB_PROCESSES} web processes, Celery, "
        f"and PostgreSQL {version.split()[0]} with fsync {fsync}",
        flush=True,
    )
    deadlocks, tables = checks.deadlocks(), checks.digests(Record())
    files = restoring.files_of_runs()
    with TemporaryDirectory() as scratch:
        log, backup = Path(scratch, "log"), Path(scratch, "site.zip")
        with large_site.running(log) as server:
            hall = Hall(server.url, study)
            record = hall.record
            with hall.open(PHONES):
                _wait("The hall fills", lambda: _is_full(record))
                weighing, backing_up = _weigh_and_back_up(study, backup)
                refusal = _refusal(study)
                releasing = _release(study, hall)
                _wait_for_withdrawals(record)
        both = weighing & backing_up
        _describe(hall, {"Weighing and backing up at once": both, "Releasing": releasing})
        now = checks.digests(record)
        kept = {name: digest for name, digest in tables.items() if now[name] == digest}
        changed = [f"{name} changed" for name in checks.ANSWER_TABLES if name not in kept]
        deadlocks = checks.deadlocks() - deadlocks
        found = {
            "Every request got the reply that it should": record.errors,
            "No job or chore logged a fault": log.read_text().split("Traceback")[1:],
            "PostgreSQL counted no deadlock": [f"{deadlocks} deadlocks"] if deadlocks else [],
            "Every acknowledged answer is stored": checks.lost_answers(record) + changed,
            "Whoever withdrew is in no table, run or release": checks.traces(record),
            "The ledger balances, and has every reward": checks.unbalanced(study, record),
            "All of it went on during both the run and the backup": checks.idle(record, both),
            "A run that has lost people cannot be released": refusal,
            "A new run was released while all of it went on": checks.idle(record, releasing),
        }
        _judge(found)
        faults = restoring.faults(backup, backing_up.began, study.slug, record, kept, files)
        _judge({f"The backup restores whole, with {len(kept)} tables alike": faults})
    return not (faults or any(found.values()))


def _is_full(record: Record) -> bool:
    so_far = checks.activity(record, checks.ALWAYS)
    return so_far["phones"] == PHONES and so_far["rewards"] >= FIRST_REWARDS


def _weigh_and_back_up(study: Study, backup: Path) -> tuple[Span, Span]:
    """The backup begins as soon as a worker has taken the job."""

    def back_up() -> Span:
        began = time.monotonic()
        large_site.civiq("backup", backup)
        return Span(began, time.monotonic())

    job = weigh_study.start(study=study, by=None)
    _wait("A worker takes the job", lambda: _now(job).status != Job.Status.QUEUED)
    began = time.monotonic()
    with ThreadPoolExecutor(1) as thread:
        backing_up = thread.submit(back_up)
        _finish("The weighting run", job)
        weighing = Span(began, time.monotonic())
        _wait("The rest of the backup", backing_up.done)
    return weighing, backing_up.result()


def _refusal(study: Study) -> list[str]:
    """People who were weighed have withdrawn since, and their answers are in the run's figures."""
    try:
        _finish("A release that should have been refused", job := propose_release(study))
    except Refused as refusal:
        return [] if str(refusal) == STALE else [str(refusal)]
    decisions.decline(release=study.releases.get(job=job), reason="It is stale.", by=None)
    return ["it was accepted"]


def _release(study: Study, hall: Hall) -> Span:
    """Weigh again and publish. Withdrawals go on, but only by those who are not in this run."""
    hall.staying_until = math.inf
    _wait("Withdrawals under way end", lambda: not hall.withdrawing)
    job = weigh_study.start(study=study, by=None)
    _wait("A second run reads the answers", lambda: _now(job).done > 0 or not job.is_active)
    hall.staying_until = began = time.monotonic()
    _finish("The rest of that run", job)
    _finish("Preparing its release", job := propose_release(study))
    decisions.publish(release=study.releases.get(job=job), by=None)
    hall.staying_until = -math.inf
    return Span(began, time.monotonic())


def _wait_for_withdrawals(record: Record) -> None:
    since = Span(time.monotonic(), math.inf)
    _wait(
        "People in the release withdraw",
        lambda: checks.activity(record, since)["withdrawals"] >= LAST_WITHDRAWALS,
    )


def _finish(stage: str, job: Job) -> None:
    _wait(stage, lambda: not _now(job).is_active)
    if (job.status, job.attempts) != (Job.Status.DONE, 1):
        raise RuntimeError(f"{stage} is {job.status} after {job.attempts} tries. {job.message}")


def _now(job: Job) -> Job:
    job.refresh_from_db()
    return job


def _wait(stage: str, is_over: Callable[[], bool]) -> None:
    print(f"{stage:44}", end="", flush=True)
    began = time.monotonic()
    while not is_over():
        if time.monotonic() > began + MOST_SECONDS:
            raise TimeoutError(stage)
        time.sleep(0.5)
    print(f"{time.monotonic() - began:6.0f} s, at load {os.getloadavg()[0]:.1f}", flush=True)


def _describe(hall: Hall, spans: dict[str, Span]) -> None:
    print()
    print_waits(hall.browsers)
    named = {f"{name}, {span.seconds:.0f} s": span for name, span in spans.items()}
    print()
    for name, span in (named | {"In all": checks.ALWAYS}).items():
        counts = checks.activity(hall.record, span)
        print(f"{name}: {', '.join(f'{count:,} {what}' for what, count in counts.items())}")
    print()


def _judge(found: dict[str, list[str]]) -> None:
    for claim, faults in found.items():
        print(f"{claim:60}{f'NO ({len(faults):,})' if faults else 'yes'}", flush=True)
        for fault in faults[:5]:
            print(f"  {fault[-1500:]}")
