"""Write and unpack a backup's file.

It is a zip of `backup.json`, the database as SQLite, and the home folder's files.
"""

import json
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from fnmatch import fnmatch
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from civiq.home import DATABASE, MARKER, SECRET_KEY
from studies import site_address
from tabular.atomic_files import staged_file
from tabular.errors import InputError
from tabular.limits import MB
from tabular.steps import steps

FORMAT_VERSION = 1
MANIFEST = "backup.json"
REPLACED = "replaced-"
# The ID keys must not outlive their study, and mail holds sign-in links. The rest is remade.
_LEFT_OUT = ("id-keys", "mail", "static", "embedding-model", "export-*", ".*", f"{REPLACED}*")
# These are about this folder, and not about the site.
_LOCAL = (MARKER, MANIFEST, site_address.NOTE, "lost+found")
_DATABASES = "*.sqlite3*"  # the site's own, and caches of models' replies


@dataclass(frozen=True)
class Manifest:
    made_at: str
    civiq: str
    migrations: list[str]
    format_version: int = FORMAT_VERSION


def kept_in(home: Path) -> list[Path]:
    """Return what a backup takes from the folder, and so what a restore replaces there."""
    left_out = (*_LEFT_OUT, *_LOCAL, _DATABASES)
    return [e for e in sorted(home.iterdir()) if not any(fnmatch(e.name, p) for p in left_out)]


def write(path: Path, manifest: Manifest, database: Path, home: Path) -> None:
    """Write a backup's file, whole or not at all.

    The files are read after the database, so every one that it names is there. The site runs
    meanwhile, and deletes exports, uploads and scratch files.
    """
    with staged_file(path) as draft, draft.open("wb") as file:
        draft.chmod(0o600)
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            archive.writestr(MANIFEST, json.dumps(asdict(manifest), indent=2))
            archive.write(database, DATABASE)
            for each in steps([one for entry in kept_in(home) for one in _files(entry)], "file"):
                with suppress(FileNotFoundError):
                    archive.write(each, each.relative_to(home))
        file.flush()
        os.fsync(file.fileno())


def unpack(path: Path, folder: Path) -> Manifest:
    """Unpack a backup into `folder`, and return its manifest.

    Each file is checked against its checksum as it is read.
    """
    try:
        with ZipFile(path) as archive:
            manifest = _manifest(archive, path)
            needed = sum(member.file_size for member in archive.infolist())
            if needed > (free := shutil.disk_usage(folder).free):
                raise InputError(
                    f"{path} unpacks to {needed // MB:,} MB, and {free // MB:,} MB are free."
                )
            archive.extractall(folder, steps(archive.infolist(), "file"))
    except (BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, RuntimeError):
        raise InputError(f"{path} is damaged, or is no backup of civiq's.") from None
    (folder / MANIFEST).unlink()
    (folder / MARKER).unlink(missing_ok=True)
    (folder / SECRET_KEY).chmod(0o600)
    return manifest


def _manifest(archive: ZipFile, path: Path) -> Manifest:
    for name in (MANIFEST, DATABASE, SECRET_KEY):
        if archive.getinfo(name).file_size > MB and name != DATABASE:
            raise ValueError
    said = json.loads(archive.read(MANIFEST))
    if said["format_version"] != FORMAT_VERSION:
        raise InputError(f"{path} is of a newer format than this civiq reads; upgrade it first.")
    return Manifest(**said)


def _files(path: Path) -> Iterator[Path]:
    if path.name.startswith(".") or fnmatch(path.name, _DATABASES):
        return
    with suppress(FileNotFoundError):
        if path.is_dir():
            for inner in sorted(path.iterdir()):
                yield from _files(inner)
        else:
            yield path
