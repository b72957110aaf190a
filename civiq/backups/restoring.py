"""Put a backup in the site's place, once it has been unpacked, checked and brought up to date."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from civiq.backups import archive, databases
from studies.errors import Refused
from studies.models import User
from surveys.models import Tombstone
from tabular.errors import InputError


@dataclass(frozen=True)
class Present:
    """What the site holds before the restore. `tombstones` is None if that cannot be read."""

    is_empty: bool
    tombstones: list[tuple[str, int, int]] | None


@dataclass(frozen=True)
class Restored:
    made_at: str
    withdrawn: int | None  # people taken out again, or None if the withdrawals are not known
    set_aside: Path | None


def verify(path: Path, folder: Path) -> archive.Manifest:
    manifest = archive.unpack(path, folder)
    if set(manifest.migrations) - set(map(".".join, MigrationLoader(None).disk_migrations)):
        raise InputError(f"{path} is from civiq {manifest.civiq}, which is newer; upgrade first.")
    if fault := databases.fault_in(folder / archive.DATABASE):
        raise InputError(f"The database in {path} is damaged: {fault}.")
    return manifest


def scratch_folder() -> TemporaryDirectory[str]:
    """In the home folder, which is private, and from which a move is atomic."""
    return TemporaryDirectory(dir=settings.CIVIQ_HOME, prefix=".restore-")


def restore(path: Path, *, replace: bool) -> Restored:
    with scratch_folder() as scratch:
        manifest, present = verify(path, staged := Path(scratch)), _present()
        if not (present.is_empty or replace):
            raise Refused(
                f"{settings.CIVIQ_HOME} already holds a site. Add --replace to go back to "
                f"{manifest.made_at}, and lose what it has gathered since."
            )
        removed = _catch_up(staged, present.tombstones or [])
        if present.tombstones is not None:
            _require_stopped()
        aside = _swap(staged, is_empty=present.is_empty)
    knows = not present.is_empty and present.tombstones is not None
    return Restored(manifest.made_at, removed if knows else None, aside)


def _present() -> Present:
    try:
        _require_stopped()
        if Tombstone._meta.db_table not in connection.introspection.table_names():
            return Present(True, [])
        tombstones = Tombstone.objects.values_list("study__slug", "pk", "finished_blocks")
        return Present(not User.objects.exists(), list(tombstones))
    except DatabaseError:
        if connection.vendor != "sqlite":
            raise
        return Present(False, None)  # A damaged file is the usual reason for a restore.


def _require_stopped() -> None:
    left = _left_behind()
    if databases.is_used_by_others() or (left and databases.is_open_elsewhere(left)):
        raise Refused("The database is in use. Stop the server and its workers, then restore.")


def _left_behind() -> Path | None:
    """The SQLite database of a site that is moving to PostgreSQL."""
    file = settings.CIVIQ_HOME / archive.DATABASE
    return file if connection.vendor != "sqlite" and file.exists() else None


def _catch_up(staged: Path, tombstones: list[tuple[str, int, int]]) -> int:
    done = subprocess.run(
        [sys.executable, "-m", "civiq.backups.catching_up"],
        env=os.environ | {"CIVIQ_HOME": str(staged), "DATABASE_URL": ""},
        input=json.dumps(tombstones),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise Refused(
            f"The backup could not be brought up to date ({cause}); nothing was replaced."
        )
    return int(done.stdout)


def _swap(staged: Path, *, is_empty: bool) -> Path | None:
    """What is replaced becomes a home folder of its own, with its database as SQLite."""
    home, database = settings.CIVIQ_HOME, staged / archive.DATABASE
    prefix = f"{archive.REPLACED}{timezone.localdate()}-"
    # An empty PostgreSQL database does not make the folder's key and files spare.
    is_moving = is_empty and _left_behind() is not None
    keeps = is_moving or not is_empty
    aside = Path(mkdtemp(dir=home if keeps else staged, prefix=prefix))
    old, new = archive.kept_in(home), archive.kept_in(staged)
    if connection.vendor == "sqlite":
        connection.close()
        old, new = [*home.glob(f"{archive.DATABASE}*"), *old], [*new, database]
    else:
        if is_moving:
            old = [*home.glob(f"{archive.DATABASE}*"), *old]
        elif not is_empty:
            databases.snapshot(aside / archive.DATABASE)
        databases.load_into_postgresql(database)
    for entries, folder in ((old, aside), (new, home)):
        for entry in entries:
            entry.rename(folder / entry.name)
    return aside if keeps else None
