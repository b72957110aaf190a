"""Write and check the checksums which prove that a release's files never change."""

import hashlib
from pathlib import Path
from typing import Any

from governance.releases.models import CONTROLLED, PUBLIC, Release

SUMS = "SHA256SUMS"


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def seal(folder: Path) -> dict[str, dict[str, Any]]:
    """Write the list that `sha256sum --check` reads, and make every file read-only."""
    names = [name for name in PUBLIC | CONTROLLED if name != SUMS]
    (folder / SUMS).write_text("".join(f"{sha256(folder / name)}  {name}\n" for name in names))
    for path in folder.iterdir():
        path.chmod(0o400)
    return {
        name: {"sha256": sha256(folder / name), "bytes": (folder / name).stat().st_size}
        for name in PUBLIC | CONTROLLED
    }


def damaged(release: Release) -> list[str]:
    """Return the names of the files that are missing or differ from their checksums."""
    paths = {name: release.folder / name for name in release.files}
    return [
        name
        for name, path in paths.items()
        if not path.is_file() or sha256(path) != release.files[name]["sha256"]
    ]
