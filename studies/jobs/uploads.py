"""Keep an uploaded file for the job that will read it."""

import hashlib
import shutil
from contextlib import nullcontext
from pathlib import Path
from typing import IO

from tabular.atomic_files import staged_file


def name_for(path: Path, *context: object) -> str:
    """Return a digest of the file and of `context`, so that the same upload twice is one."""
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(" ".join(map(str, context)).encode())
    return digest.hexdigest()


def keep(upload: Path | IO[bytes], at: Path) -> None:
    """Copy an upload to `at`, whole or not at all.

    Call this before taking any lock, since copying a large file would keep respondents waiting.
    """
    opened = upload.open("rb") if isinstance(upload, Path) else nullcontext(upload)
    with opened as source, staged_file(at) as draft, draft.open("wb") as copy:
        shutil.copyfileobj(source, copy)
