"""Keep the record of withdrawals, removed imports and closings, which outlives the database.

It lies in the home folder, as a sorted set of hashes, one a line, keyed by each study's salt. It
can be asked whether it holds a fact, but tells nobody who is in it, or in what order they came. It
only ever grows, so two copies are merged by taking their union.
"""

import hmac
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import MAXYEAR, date
from itertools import count
from pathlib import Path

from django.conf import settings
from filelock import FileLock

from tabular.atomic_files import staged_file

NAME = "erasures"
# The file's own time would tell when someone withdrew. This is the start of the year 2000.
NO_TIME = 946_684_800


def read(folder: Path | None = None) -> set[bytes]:
    """Return the hashes in a home folder, which is the site's own unless another is named."""
    try:
        return set(((folder or settings.CIVIQ_HOME) / NAME).read_bytes().split())
    except FileNotFoundError:
        return set()


@contextmanager
def adding(folder: Path | None = None) -> Iterator[set[bytes]]:
    """Yield the hashes to one writer at a time, and put them on the disk afterwards."""
    folder = folder or settings.CIVIQ_HOME
    # The modes keep both files open to the server after root has run a command.
    with FileLock(folder / f".{NAME}.lock", mode=0o666):
        yield (hashes := read(folder))
        with staged_file(folder / NAME) as draft:
            with draft.open("wb") as file:
                file.write(b"".join(each + b"\n" for each in sorted(hashes)))
                file.flush()
                os.fsync(file.fileno())
            draft.chmod(0o644)
            os.utime(draft, (NO_TIME, NO_TIME))


def merge(source: Path, *, into: Path) -> None:
    """Add the record in one home folder to that in another."""
    with adding(into) as hashes:
        hashes |= read(source)


@dataclass(frozen=True)
class Facts:
    """Hold what a set of hashes says of the study that has this salt."""

    salt: str
    hashes: set[bytes]

    def add_withdrawal(self, key: int, finished_blocks: int) -> None:
        """Add a hash for the withdrawal, and one for each block, so that their coins are known."""
        for block in range(finished_blocks + 1):
            self._add("withdrawn", key, block)

    def has_withdrawn(self, key: int) -> bool:
        return self._holds("withdrawn", key, 0)

    def finished_blocks(self, key: int) -> int:
        """Count the blocks that a withdrawn respondent had finished."""
        return next(block for block in count() if not self._holds("withdrawn", key, block + 1))

    def add_closing(self, closed_on: date, keep_until: date) -> None:
        """Add the closing. A last day that was moved supersedes those before it."""
        if self.is_closed and self.keep_until() == keep_until:
            return
        self._add_day("closed", closed_on)
        self._add_day(f"kept until {self._moves() + 1}", keep_until)

    @property
    def is_closed(self) -> bool:
        return self._moves() > 0

    def closed_on(self) -> date:
        return min(self._days("closed"))

    def keep_until(self) -> date:
        """Return the last day. Of two that copies of a site chose, the later loses nothing."""
        return max(self._days(f"kept until {self._moves()}"))

    def add_removal(self, link: str) -> None:
        """Add that the import which had this link was removed, with all its people."""
        self._add("removed", link)

    def is_removed(self, link: str) -> bool:
        return self._holds("removed", link)

    def add_deletion(self) -> None:
        self._add("deleted")

    @property
    def is_deleted(self) -> bool:
        return self._holds("deleted")

    def _moves(self) -> int:
        return next(move for move in count() if not self._holds(f"kept until {move + 1}"))

    def _add_day(self, name: str, day: date) -> None:
        """Add the year and the month too, by which `_days` finds the day in few guesses."""
        parts = (name, day.year, day.month, day.day)
        for length in range(1, len(parts) + 1):
            self._add(*parts[:length])

    def _days(self, name: str) -> list[date]:
        years = [year for year in range(1, MAXYEAR + 1) if self._holds(name, year)]
        months = [
            (y, month) for y in years for month in range(1, 13) if self._holds(name, y, month)
        ]
        return [date(*m, day) for m in months for day in range(1, 32) if self._holds(name, *m, day)]

    def _add(self, *fact: object) -> None:
        self.hashes.add(self._hash(fact))

    def _holds(self, *fact: object) -> bool:
        return self._hash(fact) in self.hashes

    def _hash(self, fact: tuple[object, ...]) -> bytes:
        text = ":".join(map(str, ("erasure", *fact)))
        return hmac.digest(self.salt.encode(), text.encode(), "sha256")[:16].hex().encode()
