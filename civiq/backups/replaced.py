"""Keep the `replaced-…` folders, in which a restore puts what it replaced.

Each is a home folder of its own, with a SQLite database if the site still had one. Withdrawals and
closings reach them from a worker, so that no respondent waits for that.
"""

import logging
import shutil
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from django.conf import settings
from django.utils import timezone
from filelock import FileLock, Timeout

from civiq import home, site_check
from civiq.backups import archive, databases
from civiq.backups.catch_up import catch_up
from governance.releases import ledger
from studies.access import require_administrator
from studies.errors import Refused
from studies.models import User
from surveys import erasure_record
from surveys.erasure_record import Facts
from surveys.models import Survey
from weighting.runs import storage

# These are in a folder while erasures have yet to be done there, and if its database is unreadable.
_BEHIND, _DAMAGED = ".behind", ".damaged"
WAIT_SECONDS = 10

_FINISHED_BLOCKS = """
SELECT (SELECT COUNT(*) FROM surveys_block b WHERE b.respondent_id = r.id AND b.is_finished)
FROM surveys_respondent r WHERE r.id = ?
"""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Replaced:
    path: Path

    @property
    def size(self) -> int:
        total = 0
        for file in self.path.rglob("*"):
            with suppress(FileNotFoundError):  # A worker may be at it.
                total += file.stat().st_size if file.is_file() else 0
        return total

    @property
    def has_database(self) -> bool:
        return (self.path / home.DATABASE).exists()

    @property
    def contents(self) -> dict[str, int]:
        """Count the respondents, answers and entries in its database."""
        return databases.work_done(self.path / home.DATABASE)

    @property
    def is_damaged(self) -> bool:
        return (self.path / _DAMAGED).exists()

    @property
    def is_behind(self) -> bool:
        """Tell whether some withdrawal or closing has yet to reach this folder."""
        has_all = erasure_record.read() <= erasure_record.read(self.path)
        return not has_all or (self.path / _BEHIND).exists()

    def finished_blocks(self, key: int) -> int | None:
        """Count a respondent's finished blocks, or return None if the folder lacks them."""
        address = f"{(self.path / home.DATABASE).as_uri()}?mode=rw"
        with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(address, uri=True)) as file:
            for (blocks,) in file.execute(_FINISHED_BLOCKS, [key]):
                return int(blocks)
        runs = () if self.has_database and not self.is_damaged else self.path.glob("weighting/*/")
        return 0 if any(key in weighed_in(run).values() for run in runs) else None


def folders() -> list[Replaced]:
    return list(map(Replaced, sorted(settings.CIVIQ_HOME.glob(f"{archive.REPLACED}*/"))))


def create() -> Path:
    """Make an empty folder, which knows the erasures so far and never opens the live database."""
    prefix = f"{archive.REPLACED}{timezone.now():%Y-%m-%d-%H%M}UTC-"
    home.make(path := Path(mkdtemp(dir=settings.CIVIQ_HOME, prefix=prefix)))
    home.mark(path, home.INSIDE)
    erasure_record.merge(settings.CIVIQ_HOME, into=path)
    (path / _BEHIND).touch()
    return path


def move_database(file: Path, *, into: Path) -> None:
    """Move a SQLite file and its journals into a folder, under the name of a site's database."""
    for each in databases.files_of(file):
        shutil.move(each, into / (home.DATABASE + each.name.removeprefix(file.name)))


def delete(*, name: str, by: User | None) -> None:
    """Delete a replaced folder for good. One that is gone already is no error."""
    require_administrator(by)
    try:
        with _lock().acquire(timeout=WAIT_SECONDS):
            for folder in folders():
                if folder.path.name == name:
                    shutil.rmtree(folder.path)
    except Timeout:
        raise Refused("A worker is busy in these folders. Try again in a minute.") from None


def pass_on_erasures() -> None:
    """Repeat in each folder the withdrawals, closings and deletions that it has not seen."""
    if not any(folder.is_behind for folder in folders()):
        return
    with suppress(Timeout), _lock().acquire(blocking=False):
        for folder in folders():
            try:
                if folder.is_behind:
                    _erase_in(folder)
            except (Refused, OSError):
                logger.exception("Withdrawals did not reach %s", folder.path.name)


def _erase_in(folder: Replaced) -> None:
    path = folder.path
    (path / _BEHIND).touch()
    is_damaged = folder.has_database and databases.fault_in(path / home.DATABASE)
    (path / _DAMAGED).touch() if is_damaged else (path / _DAMAGED).unlink(missing_ok=True)
    has_site = not is_damaged and site_check.contents_of(path / home.DATABASE).is_occupied
    hashes = erasure_record.read()
    studies = [Facts(salt, hashes) for salt in Survey.objects.values_list("salt", flat=True)]
    with erasure_record.adding(path) as seen:
        if not (has_site or hashes <= seen):
            _delete_unsorted(path, studies, seen)
        seen |= hashes
    if has_site:
        catch_up(path, is_backup=False)
    # This reaches the runs that its database does not know.
    for run in [*path.glob("weighting/*/"), *path.glob(f"{ledger.FOLDER}/*/*/")]:
        people = weighed_in(run).items()
        gone = [each for each, key in people if any(s.has_withdrawn(key) for s in studies)]
        storage.forget(run, gone)
    (path / _BEHIND).unlink()


def _delete_unsorted(path: Path, studies: list[Facts], seen: set[bytes]) -> None:
    """Delete the files that may hold erased people, in a folder with no usable database.

    Without a database nothing says whose a file is, so each is taken to be every study's.
    """
    doomed = [path / "exports", path / "outside"]
    if any(study.is_deleted and not Facts(study.salt, seen).is_deleted for study in studies):
        doomed += [path / "weighting", path / ledger.FOLDER]
        for memory in path.glob(f"releases/*/{ledger.MEMORY}"):
            memory.unlink()
    for folder in filter(Path.exists, doomed):
        shutil.rmtree(folder)


def weighed_in(run: Path) -> dict[str, int]:
    """Return the exported id and the key of everyone who has a row in a run's folder."""
    files = [file for name in storage.PERSONAL if (file := run / name).exists()]
    rows = (row for file in files for row in file.read_bytes().splitlines()[1:])
    ids = {row.partition(b",")[0].decode() for row in rows}
    return {each: int(each.rpartition("-")[2], 16) for each in ids}


def _lock() -> FileLock:
    return FileLock(settings.CIVIQ_HOME / ".replaced.lock")
