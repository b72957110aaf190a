"""Run the jobs that read, store and remove an import.

Every web process loads this module, so pandas is imported on use.
"""

from django.db import transaction
from django.urls import reverse

from studies import jobs
from studies.jobs import worker
from studies.jobs.chores import chore
from studies.models import Job, User
from surveys import erasure_record
from surveys.erasure_record import Facts
from weighting import access
from weighting.imports import uploads
from weighting.imports.models import Import
from weighting.imports.uploads import Upload

# Larger files are read by the worker, so that no thread of the web server waits for them.
MOST_BYTES_AT_ONCE = 300_000

chore(uploads.sweep)


def read(*, upload: Upload, by: User) -> str:
    """Plan an upload's import, now or in a job, and give the address at which to go on."""
    access.IMPORT.require(by, upload.study)
    if upload.size <= MOST_BYTES_AT_ONCE:
        return _plan(upload)
    return read_upload.start(study=upload.study, by=by, key=upload.key).get_absolute_url()


@transaction.atomic
def go_on(*, made: Import, by: User | None) -> str:
    """Have the worker store or remove an import, if it is due, and return the address to watch."""
    access.IMPORT.require(by, made.study)
    if not made.is_unfinished:
        return made.get_absolute_url()
    made.job = due_for(made).start(study=made.study, by=by, pk=made.pk)
    made.save(update_fields=["job"])
    return made.job.get_absolute_url()


def due_for(made: Import) -> jobs.Kind:
    return store_import if made.state == Import.State.STORING else remove_import


@jobs.kind("weighting.read_upload", title="Reading answers to import", rule=access.IMPORT)
def read_upload(job: Job) -> str:
    jobs.report(job, "Reading the files", done=0, total=1)
    return _plan(Upload(job.study, job.arguments["key"]))


@jobs.kind("weighting.store_import", title="Importing answers", rule=access.IMPORT)
def store_import(job: Job) -> str:
    from weighting.imports.storage import store

    made = Import.objects.get(study=job.study, pk=job.arguments["pk"])
    store(made, job)
    return made.get_absolute_url()


@jobs.kind("weighting.remove_import", title="Removing imported answers", rule=access.IMPORT)
def remove_import(job: Job) -> str:
    from weighting.imports.removal import remove

    made = Import.objects.get(study=job.study, pk=job.arguments["pk"])
    remove(made, job)
    return made.get_absolute_url()


def repeat_removals() -> None:
    """Remove from a restored database the imports that were removed after its backup.

    Their people may have withdrawn since, from a later import in which they had other ids.
    """
    from weighting.imports import services
    from weighting.imports.removal import remove

    hashes = erasure_record.read()
    for made in Import.objects.exclude(link=None).select_related("link", "study__survey"):
        if made.link and Facts(made.study.survey.salt, hashes).is_removed(made.link.slug):
            services.condemn(made=made, by=None)
            with worker.as_command(remove_import, made.study) as job:
                remove(made, job)


def _plan(upload: Upload) -> str:
    from weighting.imports.planner import make_plan

    planned = None
    # Someone may adjust the reading while this one runs.
    while (asked := (upload.files, upload.layout)) != planned:
        make_plan(upload.study, *asked, upload.folder)
        planned = asked
    return reverse("answer-upload", args=[upload.study.slug, upload.key])
