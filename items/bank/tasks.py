"""An uploaded table, imported at once or by the worker. Either way ends at the new drafts."""

from pathlib import Path

from django.conf import settings
from django.core import signing
from django.urls import reverse

from items import access
from studies import jobs
from studies.errors import Refused
from studies.jobs import uploads
from studies.models import Job, Study, User

NOTICE_SALT = "items.bank.notice"


def import_now(*, study: Study, path: Path, name: str, revise: bool, by: User | None) -> str:
    """Import a table, and give the address of the bank with what it added."""
    from items.bank.imports import import_items

    imported = import_items(study=study, path=path, name=name, revise=revise, by=by)
    # A job has no session to leave a message in. Signed, the address can say only what we wrote.
    query = {"notice": signing.dumps(str(imported), salt=NOTICE_SALT)}
    if ids := imported.new_ids:
        query = {"added": f"{ids[0]}-{ids[-1]}"} | query
    return reverse("bank", args=[study.slug], query=query)


def import_later(*, study: Study, path: Path, name: str, revise: bool, by: User) -> str:
    """Hand a table to the worker, and give the job's address. Sent twice, it is one job."""
    access.WRITE.require(by, study)
    key = uploads.name_for(path, study.pk, revise, name)
    uploads.keep(path, _kept(key))
    job = import_upload.start(study=study, by=by, key=key, name=name, revise=revise)
    return job.get_absolute_url()


@jobs.kind("items.import", title="Importing items", rule=access.WRITE, upload="items-import")
def import_upload(job: Job) -> str:
    path, name = _kept(job.arguments["key"]), job.arguments["name"]
    if not path.exists():
        raise Refused(f"The upload {name} is no longer kept; import it again from the Items page.")
    jobs.report(job, f"Checking and storing the rows of {name}", done=0, total=1)
    try:
        revise = job.arguments["revise"]
        return import_now(study=job.study, path=path, name=name, revise=revise, by=job.started_by)
    finally:
        path.unlink(missing_ok=True)


def _kept(key: str) -> Path:
    return Path(settings.CIVIQ_HOME) / "imports" / key
