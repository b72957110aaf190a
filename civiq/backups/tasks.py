"""Register the upkeep of the copies of the site that lie in its home folder."""

import shutil
import time
from contextlib import suppress

from civiq.backups import scratch
from studies.jobs.chores import chore

# Far longer than backing up the largest site takes.
ABANDONED_AFTER_SECONDS = 6 * 3600


@chore
def erase_in_replaced_folders() -> None:
    from civiq.backups import replaced  # Every web process loads this module.

    replaced.pass_on_erasures()


@chore
def clear_abandoned_copies() -> None:
    """Delete the copy of the site that a killed backup left, which no withdrawal would reach."""
    for folder in scratch.folders():
        with suppress(FileNotFoundError):
            if folder.stat().st_mtime < time.time() - ABANDONED_AFTER_SECONDS:
                shutil.rmtree(folder)
