"""Build an export as one zip, and see that none is kept too long."""

import shutil
from dataclasses import asdict
from zipfile import ZIP_DEFLATED, ZipFile

from django.urls import reverse

from studies import jobs
from studies.csv_downloads import add_to_zip
from studies.errors import Refused
from studies.jobs.chores import chore
from studies.models import Job, Study, User
from surveys import access
from weighting.exports import storage
from weighting.exports.choices import Choice
from weighting.exports.models import Export
from weighting.exports.size_limits import require_room

State = Export.State

OVERTAKEN = (
    "Somebody withdrew while this export was being built, so it was deleted. "
    "Resume the job to build it without them."
)


def start_export(*, study: Study, choice: Choice, by: User) -> Job:
    access.EXPORT.require(by, study)
    require_room(study, choice, at_once=True)
    return build_export.start(study=study, by=by, **asdict(choice))


@jobs.kind("weighting.export", title="Exporting the answers", rule=access.EXPORT)
def build_export(job: Job) -> str:
    study = job.study
    if not study.exports.filter(job=job, state=State.READY).exists():
        # The row comes before any reading, so a withdrawal either precedes both or finds the row.
        study.exports.filter(job=job, state=State.BUILDING).delete()
        export = study.exports.create(job=job, withdrawals=study.tombstones.count())
        try:
            _build(export)
        except BaseException:
            shutil.rmtree(export.folder, ignore_errors=True)
            study.exports.filter(pk=export.pk, state=State.BUILDING).delete()
            # A withdrawal takes the folder away, which a writer may report as any fault.
            if study.exports.filter(pk=export.pk, state=State.WITHDRAWN).exists():
                raise Refused(OVERTAKEN) from None
            raise
    return reverse("exports", args=[study.slug])


def _build(export: Export) -> None:
    # Every web process loads this module; only the worker needs pandas.
    from weighting.exports.bundle import write_export

    job, files = export.job, export.folder / "files"
    building = Export.objects.filter(pk=export.pk, state=State.BUILDING)

    def progress(message: str, done: int, total: int) -> None:
        jobs.report(job, message, done=done, total=total)
        if not building.exists():
            raise jobs.Cancelled

    export.folder.mkdir(parents=True, exist_ok=True)
    progress("Reading the answers", 0, 1)
    written = write_export(
        study=export.study, choice=export.choice, folder=files, by=job.started_by, progress=progress
    )
    with ZipFile(export.path, "w", ZIP_DEFLATED) as archive:
        for file in sorted(files.iterdir()):
            add_to_zip(archive, file)
    shutil.rmtree(files)
    summary = asdict(written) | {"bytes": export.path.stat().st_size}
    if not building.update(state=State.READY, summary=summary):
        raise jobs.Cancelled


@chore
def clear_exports() -> None:
    storage.retire_stale(Export.objects.all())
    storage.clear_leftovers()
