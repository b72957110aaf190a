"""Where the web server keeps a request's temporary files, such as a sampling frame.

They are inside the home folder, so that what a killed server leaves is private and soon deleted.
"""

import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from studies.jobs.chores import chore

# Far longer than any request works on a file.
KEPT_SECONDS = 3600


def folder() -> Path:
    return settings.CIVIQ_HOME / ".scratch"


def use() -> None:
    """Make this process put all its temporary files there."""
    folder().mkdir(mode=0o700, exist_ok=True)
    tempfile.tempdir = str(folder())


@chore
def clear_what_was_left() -> None:
    for path in folder().glob("*"):
        with suppress(FileNotFoundError):  # Its request has ended meanwhile.
            if path.stat().st_mtime < time.time() - KEPT_SECONDS:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
