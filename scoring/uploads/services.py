"""Take a grant holder's replies. A job reads and scores them."""

import shutil
from datetime import timedelta
from uuid import UUID

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from governance.grants import permission
from governance.releases.models import Release
from scoring.runs import services
from scoring.runs.models import Run
from studies import audit
from studies.errors import Refused
from studies.jobs import uploads
from studies.models import Job, User
from studies.ratelimit import Pace
from tabular.limits import MB

MOST_BYTES = 100 * MB
MOST_WAITING = 2
PACE = Pace("uploads of replies", burst=10, every=timedelta(hours=1))


def receive(*, release: Release, model: str, file: UploadedFile, nonce: UUID, by: User) -> Run:
    if refusal := permission.refusal(by, release):
        raise Refused(refusal.message)
    if (file.size or 0) > MOST_BYTES:
        raise Refused(f"{file.name} is over the limit of {MOST_BYTES // MB} MB.")
    run = Run(
        study=release.study,
        release=release,
        source=Run.Source.UPLOAD,
        model=model,
        made_by=by,
        nonce=nonce,
        file_name=file.name or "",
    )
    try:
        uploads.keep(file, run.uploaded_file)
        return _admit(run, by)
    finally:
        if not run.pk:
            shutil.rmtree(run.folder, ignore_errors=True)


@transaction.atomic
def _admit(run: Run, by: User) -> Run:
    if replayed := services.earlier(run.study, run.nonce, by):
        return replayed
    waiting = by.scoring_runs.filter(source=Run.Source.UPLOAD, job__status__in=Job.ACTIVE)
    if waiting.count() >= MOST_WAITING:
        raise Refused(f"{MOST_WAITING} of your uploads are being scored. Wait until one is done.")
    if not PACE.allows(by.pk):
        raise Refused("You have uploaded a lot in a short time. Try again in an hour.")
    services.queue(run, by)
    audit.record("scoring.uploaded", run, study=run.study, by=by, model=run.model, on=run.scored_on)
    return run
