"""Hand out stored exports, and delete those that may no longer be kept."""

import shutil
from typing import BinaryIO

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from studies import audit
from studies.errors import Refused
from studies.models import Job, User
from surveys import access
from weighting.exports.models import KEPT_FOR, Export, shelf
from weighting.withdrawals import before_a_withdrawal

State = Export.State


def download(*, export: Export, by: User) -> BinaryIO:
    access.EXPORT.require(by, export.study)
    retire_stale(Export.objects.filter(pk=export.pk))
    export.refresh_from_db()
    if export.state != State.READY or not export.path.exists():
        raise Refused(f"The file of export {export.pk} is no longer kept. Build a new one.")
    file = export.path.open("rb")
    audit.record("export.downloaded", export, study=export.study, by=by, file=export.file_name)
    return file


@transaction.atomic
def delete(*, export: Export, by: User) -> None:
    access.EXPORT.require(by, export.study)
    if retire(Export.objects.filter(pk=export.pk), State.DELETED):
        audit.record("export.deleted", export, study=export.study, by=by)


def retire(exports: QuerySet[Export], state: State) -> int:
    """Delete the files of these exports, and return how many had any.

    Each is marked first: a job that is still writing looks at the mark, and clears up after itself.
    """
    doomed = list(exports.filter(state__in=Export.WITH_FILES))
    for export in doomed:
        Export.objects.filter(pk=export.pk).update(state=state)
        shutil.rmtree(export.folder, ignore_errors=True)
    return len(doomed)


def retire_stale(exports: QuerySet[Export]) -> None:
    """Delete the exports that have expired, or that were made before a withdrawal.

    The count finds a withdrawal whose process died before it could send its signal.
    """
    retire(before_a_withdrawal(exports), State.WITHDRAWN)
    retire(exports.filter(created_at__lt=timezone.now() - KEPT_FOR), State.EXPIRED)


def clear_leftovers() -> None:
    """Delete what a killed worker or a failed deletion left on the disk."""
    Export.objects.filter(state=State.BUILDING).exclude(job__status__in=Job.ACTIVE).delete()
    # A row is made before its folder, so listing the folders first spares every new one.
    folders = set(shelf().glob("*"))
    kept = {export.folder for export in Export.objects.filter(state__in=Export.WITH_FILES)}
    for folder in folders - kept:
        shutil.rmtree(folder, ignore_errors=True)
