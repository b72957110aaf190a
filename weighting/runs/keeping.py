"""Keep a finished run, without the rows of anyone who may no longer be kept."""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.db import transaction

from studies import audit
from studies.errors import Refused
from studies.models import Job, Study
from weighting.outside.models import Import
from weighting.runs.forgetting import forget, withdrawn_ids
from weighting.runs.models import Run, folder_of, shelf

# Far longer than rewriting the largest file takes.
DRAFT_SECONDS = 3600


@dataclass(frozen=True)
class Draft:
    """A run that is still in its job's scratch folder."""

    folder: Path
    removals: int  # how many imports had been removed before the answers were read
    fields: dict[str, Any]  # of its `Run`


def removals(study: Study) -> int:
    states = (Import.State.REMOVING, Import.State.REMOVED)
    return study.answer_imports.filter(state__in=states).count()


def keep(job: Job, draft: Draft) -> Run:
    # Someone may have withdrawn meanwhile. Only the very latest are left for the lock.
    forget(draft.folder, forgotten := withdrawn_ids(job.study))
    with transaction.atomic():
        study = Study.objects.select_for_update().get(pk=job.study_id)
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
            Study.objects.select_for_update().get(pk=job.study_id)
            if not Run.objects.filter(job=job).exists():
                shutil.rmtree(folder_of(job), ignore_errors=True)


def clear_unknown_runs() -> None:
    """For a backup, which holds the files of a run made while it was taken, but not the run.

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
