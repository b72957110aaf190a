"""Write a backup. It migrates nothing, so it can be the first step of an upgrade."""

from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from civiq.backups import archive, databases
from studies import key_print
from studies.errors import Refused


def back_up(path: Path) -> None:
    home = settings.CIVIQ_HOME
    if path.resolve().is_relative_to(home.resolve()):
        raise Refused(f"{path} is inside {home}, and would be lost with it; name another place.")
    if not (applied := MigrationRecorder(connection).applied_migrations()):
        raise Refused(f"There is no site to back up in {home}; check CIVIQ_HOME and DATABASE_URL.")
    key_print.check()
    manifest = archive.Manifest(
        made_at=timezone.now().isoformat(timespec="seconds"),
        civiq=version("civiq"),
        migrations=sorted(map(".".join, applied)),
    )
    with TemporaryDirectory(dir=home, prefix=".backup-") as scratch:
        databases.snapshot(copy := Path(scratch, archive.DATABASE))
        if fault := databases.fault_in(copy):
            raise Refused(f"The database is damaged ({fault}), so no backup was written.")
        archive.write(path, manifest, copy, home)
