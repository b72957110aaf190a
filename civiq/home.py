"""Read and write the home folder, which holds a site's key and files and names its database."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path

from platformdirs import user_data_path

from studies.errors import Refused
from tabular.atomic_files import staged_file

DATABASE, SECRET_KEY, MARKER = "db.sqlite3", "secret-key", "site.json"
# The address of a database that lies in the folder, and so moves with it.
INSIDE = f"sqlite:{DATABASE}"


class Step(StrEnum):
    """Name the work on a folder that has several steps, and so can be cut off."""

    FOUNDING = "founding"
    RESTORE = "restore"


@dataclass(frozen=True)
class Marker:
    """Hold what `site.json` says: the database's address, and where the folder was last opened."""

    database: str
    folder: str
    unfinished: Step | None = None


def folder() -> Path:
    """Return the home folder's path, whether or not it exists."""
    return Path(os.environ.get("CIVIQ_HOME") or user_data_path("civiq")).expanduser().absolute()


def make(home: Path) -> None:
    """Create the folder if need be, for its owner alone and out of git's sight."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileExistsError), (home / ".gitignore").open("x") as file:
        file.write("*\n")


def secret(path: Path) -> str:
    """Return the key at `path`. Without one, return a new key, which only founding a site keeps."""
    return read_key(path) or secrets.token_urlsafe(50)


def read_key(path: Path) -> str:
    """Return the key at `path`, or "" if there is none."""
    try:
        return path.read_text(errors="replace")
    except (FileNotFoundError, NotADirectoryError):
        return ""


def write_key(home: Path, key: str) -> None:
    write(home / SECRET_KEY, key, mode=0o600)


def read_marker(home: Path) -> Marker | None:
    """Return what the folder's `site.json` says, or None if it has none."""
    try:
        said = json.loads((home / MARKER).read_bytes())
        step = said["unfinished"] and Step(said["unfinished"])
        return Marker(str(said["database"]), str(said["folder"]), step)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, KeyError, TypeError):
        raise Refused(f"{home / MARKER} is damaged. Delete it, and it is made again.") from None


def mark(home: Path, database: str, unfinished: Step | None = None) -> None:
    """Say in the folder that this database is its own."""
    marker = Marker(database, str(home), unfinished)
    if marker != read_marker(home):
        write(home / MARKER, json.dumps(asdict(marker), indent=2) + "\n")


def write(path: Path, text: str, mode: int = 0o644) -> None:
    """Put a small file on the disk, whole or not at all.

    By default the server can read it, even if root ran the command that wrote it.
    """
    with staged_file(path) as draft, draft.open("w") as file:
        draft.chmod(mode)
        file.write(text)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def on_trial(home: Path) -> Iterator[None]:
    """Make the folder. If the block fails and leaves no key there, remove all that is new."""
    absent = [each for each in (home, *home.parents) if not each.exists()]
    before = set() if absent else set(home.iterdir())
    make(home)
    try:
        yield
    except BaseException:
        if not any((home / name).exists() for name in (SECRET_KEY, MARKER)):
            for entry in set(home.iterdir()) - before:
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
            for each in absent:
                with suppress(OSError):  # Something else has been put there meanwhile.
                    each.rmdir()
        raise
