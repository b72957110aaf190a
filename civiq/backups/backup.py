"""Write a backup. It migrates nothing, so it can be the first step of an upgrade."""

from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from civiq import home
from civiq.backups import archive, databases, scratch
from civiq.backups.databases import Progress, unseen
from studies.errors import Refused

LAST_BACKUP = ".last-backup"


def back_up(path: Path, progress: Progress = unseen) -> None:
    """Write the site to `path`. The caller has opened it, by `civiq.database.with_database`."""
    folder = settings.CIVIQ_HOME
    if path.resolve().is_relative_to(folder.resolve()):
        raise Refused(f"{path} is inside {folder}, and would be lost with it; name another place.")
    manifest = archive.Manifest(
        made_at=timezone.now().isoformat(timespec="seconds"),
        civiq=version("civiq"),
        migrations=sorted(map(".".join, MigrationRecorder(connection).applied_migrations())),
    )
    with scratch.new() as staged:
        databases.snapshot(copy := staged / home.DATABASE, progress)
        progress("Checking the copy", 0, 0)
        if fault := databases.fault_in(copy):
            raise Refused(f"The database is damaged ({fault}), so no backup was written.")
        progress("Writing the backup", 0, 0)
        archive.write(path, manifest, copy, folder)
    home.write(folder / LAST_BACKUP, manifest.made_at)


def last_made() -> datetime | None:
    """Return the time of the last backup that was written from this folder, if there was one."""
    try:
        return datetime.fromisoformat((settings.CIVIQ_HOME / LAST_BACKUP).read_text())
    except (FileNotFoundError, ValueError):
        return None
