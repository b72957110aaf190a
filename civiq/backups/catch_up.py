"""Bring a copy of the site up to date: migrate it, and repeat what its record of erasures holds.

The copy is an unpacked backup or a replaced folder. The work runs in a process whose home is that
folder, so that a withdrawal reaches the files there too.
"""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import connections

from civiq.database import migrate, with_django
from studies.errors import Refused

Tombstones = Sequence[tuple[str, int, int]]


def catch_up(folder: Path, *, is_backup: bool, tombstones: Tombstones = ()) -> int:
    """Bring the copy in `folder` up to date, and return how many people that took out.

    `tombstones` are added, to keep the books of coins.
    """
    own = {"CIVIQ_HOME": str(folder), "DJANGO_SETTINGS_MODULE": "civiq.settings"}
    done = subprocess.run(
        [sys.executable, "-m", __name__],
        env=os.environ | own | {"DATABASE_URL": "", "REDIS_URL": ""},
        input=json.dumps([is_backup, tombstones]),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise Refused(done.stderr.strip().rpartition("\n")[2])
    return int(done.stdout)


def _catch_up_here(is_backup: bool, tombstones: Tombstones) -> int:
    from governance.releases import ledger
    from studies import key_print
    from surveys.closing import erasures
    from surveys.models import Survey, Tombstone
    from weighting.exports.tasks import clear_exports
    from weighting.imports.tasks import repeat_removals
    from weighting.runs import storage

    migrate()
    if is_backup:
        key_print.record(settings.SECRET_KEY)
        storage.clear_unknown_runs()
    removed = erasures.repeat(is_live=False)
    repeat_removals()
    studies = dict(Survey.objects.values_list("salt", "study"))
    Tombstone.objects.bulk_create(
        [
            Tombstone(pk=key, study_id=studies[salt], finished_blocks=finished)
            for salt, key, finished in tombstones
            if salt in studies
        ],
        ignore_conflicts=True,
    )
    if not is_backup:  # No worker will come here to finish a withdrawal that was cut off.
        storage.forget_missed()
        clear_exports()
    with suppress(OSError):  # A release that has lost a file must not stop a restore.
        ledger.catch_up()
    erasures.note_all()
    return removed


if __name__ == "__main__":
    with with_django():
        print(_catch_up_here(*json.load(sys.stdin)))
    connections.close_all()
