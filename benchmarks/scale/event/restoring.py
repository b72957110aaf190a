"""Restore a backup into a new folder and a new database, and see that it is whole."""

import math
import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch
from urllib.parse import urlsplit

import django
from django.conf import settings

from benchmarks.scale.event import checks, large_site
from benchmarks.scale.event.hall import Record
from studies.keys import random_key
from studies.models import Study
from surveys import sql
from weighting.runs.models import Run


def files_of_runs() -> set[str]:
    paths = (path for run in Run.objects.all() for path in run.folder.glob("[!.]*"))
    return {str(path.relative_to(settings.CIVIQ_HOME)) for path in paths}


def faults(
    backup: Path,
    began: float,
    slug: str,
    record: Record,
    tables: dict[str, object],
    files: set[str],
) -> list[str]:
    """Find what the restored site lacks of all that was acknowledged before the backup `began`.

    `tables` are the digests that the event left as they were, and `files` were there before it.
    """
    with _empty_database() as url:
        site = {"CIVIQ_HOME": str(backup.with_name("restored")), "DATABASE_URL": url}
        try:
            large_site.civiq("restore", backup, **site)
        except RuntimeError as error:
            return [str(error)]
        with (
            patch.dict(os.environ, site),
            ProcessPoolExecutor(1, get_context("spawn"), django.setup) as process,
        ):
            return process.submit(faults_here, began, slug, record, tables, files).result()


def faults_here(
    began: float, slug: str, record: Record, tables: dict[str, object], files: set[str]
) -> list[str]:
    """Do the work of `faults`, in a process whose site is the restored one."""
    before, digests = checks.Span(-math.inf, began), checks.digests(record)
    return [
        *checks.lost_answers(record, before),
        *checks.traces(record, before),
        *checks.unbalanced(Study.named(slug), record, before),
        *(f"{table} differs" for table in sorted(tables) if digests[table] != tables[table]),
        *(f"{name} is missing" for name in sorted(files - files_of_runs())),
    ]


@contextmanager
def _empty_database() -> Iterator[str]:
    name, url = f"restored_{random_key():x}", urlsplit(os.environ["DATABASE_URL"])
    sql.run(f"CREATE DATABASE {name} TEMPLATE template0")
    try:
        yield f"{url.scheme}://{url.netloc}/{name}?{url.query}"
    finally:
        sql.run(f"DROP DATABASE {name} WITH (FORCE)")
