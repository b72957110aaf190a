"""Keep a run's files, hand them out, and take people who withdraw out of them."""

import shutil
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from django.db import transaction
from django.dispatch import Signal
from django.http import FileResponse, Http404

from studies import audit
from studies.errors import Refused
from studies.models import Job, Study, User
from surveys import keys
from surveys.dashboard.cells import BATCH
from tabular.atomic_files import staged_file
from weighting import access
from weighting.imports.models import Import
from weighting.runs.models import Run, folder_of, shelf
from weighting.withdrawals import before_a_withdrawal

# Sent before a finished run gets its number, while no lock is held.
keeping = Signal()

DOWNLOADS = {
    "dataset.jsonl": "Each item with its weighted shares, ready for civiq score.",
    "distributions.csv": "A row for each option: share, standard error and interval.",
    "subgroups.csv": "The same within each subgroup.",
    "means.csv": "Each item’s mean, and the shares who agree and disagree, with intervals.",
    "topic_means.csv": "The mean of each topic’s items.",
    "differences.csv": "Each subgroup against everyone else, by item, with p and q.",
    "distances.csv": "The Hellinger distance between each two subgroups, by item.",
    "waves.csv": "Each option’s share within each wave.",
    "changes.csv": "Each item’s change between waves, with its interval, p and q.",
    "modelled.csv": "Modelled, not measured: each group’s share of each option, with its interval.",
    "model_check.csv": "How much the model helped each group, on answers that it had not seen.",
    "weights.csv": "A row for each respondent.",
    "replicates.csv": "Each respondent’s bootstrap replicate weights.",
    "targets.csv": "The targets as they stood.",
    "report.html": "The report, as one file that opens anywhere.",
}

# What a release needs to fit a run's model again. Neither is served.
ANSWERS, MODEL = "answers.csv", "model.json"
# What an export needs to reproduce a run's standard errors.
DESIGN = "design.csv"
# A run's files with a row for each person. Each row is one line, and starts with their id.
PERSONAL = ("weights.csv", "replicates.csv", "people.csv", ANSWERS, DESIGN)
# Those that hold nothing of any respondent.
IMPERSONAL = ("items.csv", "targets.csv")

Lock = Callable[[], AbstractContextManager[None]]

# Far longer than rewriting the largest file takes.
DRAFT_SECONDS = 3600


def offered(run: Run) -> dict[str, str]:
    files = {name: use for name, use in DOWNLOADS.items() if (run.folder / name).exists()}
    if run.choices["method"] == "existing":
        files.pop("targets.csv", None)  # It is only a header, kept for releases and exports.
    return files


def download(*, run: Run, name: str, by: User) -> FileResponse:
    access.WEIGH.require(by, run.study)
    if name not in offered(run):
        raise Http404
    audit.record("run.downloaded", run, study=run.study, by=by, file=name)
    return FileResponse((run.folder / name).open("rb"), as_attachment=True)


class _Overtaken(Exception):
    pass


def is_whole(folder: Path, respondents: int) -> bool:
    """Say whether nobody who was weighed has withdrawn since."""
    return (folder / "people.csv").read_bytes().count(b"\n") == respondents + 1


def forget(folder: Path, exported_ids: Collection[str], lock: Lock = nullcontext) -> None:
    """Take these people's rows out of a run's files.

    `lock` is held only to swap a file in, since rewriting a large one takes seconds.
    """
    gone = {each.encode() for each in exported_ids}
    for path in filter(Path.exists, (folder / name for name in PERSONAL if gone)):
        while not _rewrite(path, gone, lock):
            pass


def forget_in_runs(study: Study, exported_ids: Collection[str]) -> None:
    for run in study.weighting_runs.select_related("job"):
        forget(run.folder, exported_ids, partial(_locked, run))


def withdrawn_ids(study: Study) -> set[str]:
    return set(map(keys.exported_id, study.tombstones.values_list("pk", flat=True)))


def forget_missed() -> None:
    """Take out of every run those who withdrew and are still in it.

    The count finds a withdrawal whose process died before it had reached every run.
    """
    for run in before_a_withdrawal(Run.objects.select_related("study", "job")):
        gone = withdrawn_ids(run.study)
        forget(run.folder, gone, partial(_locked, run))
        Run.objects.filter(pk=run.pk).update(withdrawals=len(gone))


def forget_all(run: Run) -> None:
    """Delete a run's rows and its results, and keep its settings and totals.

    Even a share of everyone goes: set against another run or a release, it gives away the few
    people by whom the two differ.
    """
    for path in run.folder.glob("[!.]*"):
        if path.name in PERSONAL:
            with path.open("rb") as rows:
                heading, has_more = rows.readline(), rows.read(1)
            if has_more:
                with staged_file(path) as draft:
                    draft.write_bytes(heading)
        elif path.name not in IMPERSONAL:
            path.unlink(missing_ok=True)
    kept = {
        "summary": run.summary | {"warnings": []},
        "exclusions": {
            unit: {reason: count for reason, count in reasons.items() if count >= BATCH}
            for unit, reasons in run.exclusions.items()
        },
    }
    if (run.summary, run.exclusions) != (kept["summary"], kept["exclusions"]):
        Run.objects.filter(pk=run.pk).update(**kept)


@contextmanager
def _locked(run: Run) -> Iterator[None]:
    with transaction.atomic():
        Run.objects.select_for_update().get(pk=run.pk)
        yield


def _rewrite(path: Path, gone: set[bytes], lock: Lock) -> bool:
    """False if another withdrawal came between, whose row this would write back."""
    lines = path.read_bytes().splitlines(keepends=True)
    kept = [line for line in lines if line.partition(b",")[0] not in gone]
    if len(kept) == len(lines):
        return True
    try:
        with ExitStack() as until_swapped, staged_file(path) as draft:
            draft.write_bytes(b"".join(kept))
            until_swapped.enter_context(lock())
            # These files only ever shrink.
            if path.stat().st_size != sum(map(len, lines)):
                raise _Overtaken
    except _Overtaken:
        return False
    return True


@dataclass(frozen=True)
class Draft:
    """Hold a run that is still in its job's scratch folder."""

    folder: Path
    removals: int  # how many imports had been removed before the answers were read
    fields: dict[str, Any]  # of its `Run`


def removals(study: Study) -> int:
    states = (Import.State.REMOVING, Import.State.REMOVED)
    return study.answer_imports.filter(state__in=states).count()


def keep(job: Job, draft: Draft) -> Run:
    keeping.send(Run)
    # Someone may have withdrawn meanwhile. Only the very latest are left for the lock.
    forget(draft.folder, forgotten := withdrawn_ids(job.study))
    with transaction.atomic():
        study = Study.lock(job.study_id)
        if saved := Run.objects.filter(job=job).first():  # by a worker that lost its lease
            return saved
        if study.is_forgetting:
            raise Refused("The study’s last day has passed, so no new run is kept.")
        if removals(study) != draft.removals:
            raise Refused(
                "An import was removed while this run was being made, so the run was not kept. "
                "Resume the job to weigh the answers without it."
            )
        forget(draft.folder, (gone := withdrawn_ids(study)) - forgotten)
        shelf().mkdir(exist_ok=True)
        shutil.rmtree(folder_of(job), ignore_errors=True)
        shutil.move(draft.folder, folder_of(job))
        run = study.weighting_runs.create(
            job=job, number=study.weighting_runs.count() + 1, withdrawals=len(gone), **draft.fields
        )
        audit.record(
            "answers.weighed", run, study=study, by=job.started_by, input=run.input_hash[:12]
        )
        return run


def clear_unsaved_runs() -> None:
    """Delete the files of a worker that was killed between moving them and saving their run."""
    named = [path.name for path in shelf().glob("*") if path.name.isdecimal()]
    saved = Run.objects.values("job")
    for job in Job.objects.filter(pk__in=named).exclude(pk__in=saved):
        with transaction.atomic():
            Study.lock(job.study_id)
            if not Run.objects.filter(job=job).exists():
                shutil.rmtree(folder_of(job), ignore_errors=True)


def clear_unknown_runs() -> None:
    """Delete the folders of runs that a restored database does not know.

    A backup holds the files of a run that was made while it was taken, but not the run.

    No withdrawal would reach them. It is no chore, or a wrong DATABASE_URL would delete every run.
    """
    saved = {run.folder for run in Run.objects.select_related("job")}
    for folder in set(shelf().glob("*/")) - saved:
        shutil.rmtree(folder)


def clear_rewrites() -> None:
    """Delete the copy of a run's file that a process killed in a withdrawal left beside it."""
    for path in list(shelf().glob("*/.*")):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - DRAFT_SECONDS:
                shutil.rmtree(path, ignore_errors=True)
