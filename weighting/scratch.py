"""Give a job a folder for respondents' rows while it works, and delete what jobs leave behind.

No withdrawal reaches the rows there.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings

from studies.models import Job

# Backups leave out what starts with "export-".
PREFIX = "export-job-"


@contextmanager
def folder_for(job: Job) -> Iterator[Path]:
    with TemporaryDirectory(dir=settings.CIVIQ_HOME, prefix=f"{PREFIX}{job.pk}-") as folder:
        yield Path(folder)


def clear_scratch() -> None:
    """Delete what a killed worker left, once its job has ended."""
    # A job is active before it has a folder, so listing the folders first spares every new one.
    folders = list(settings.CIVIQ_HOME.glob(f"{PREFIX}*"))
    active = Job.objects.filter(status__in=Job.ACTIVE).values_list("pk", flat=True)
    in_use = tuple(f"{PREFIX}{pk}-" for pk in active)
    for folder in folders:
        if not folder.name.startswith(in_use):
            shutil.rmtree(folder, ignore_errors=True)
