"""Share a lock in the home folder among all commands, so that a restore knows it is alone.

It works whatever has become of the database. The lock is SQLite's own, on an empty file: that is a
shared lock which every system has, which ends with its process, and which survives a fork.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from studies.errors import Refused

NAME = ".in-use"

_shares: dict[Path, sqlite3.Connection] = {}


def share(home: Path) -> None:
    """Hold the folder until this process ends."""
    if home not in _shares:
        busy = f"The site in {home} is being restored. Try again when that has finished."
        _shares[home] = _take(home, "BEGIN", busy)


@contextmanager
def alone(home: Path) -> Iterator[None]:
    """Keep every other command out of the folder, or refuse if one is in it."""
    if own := _shares.pop(home, None):
        own.close()
    busy = f"The site in {home} is in use. Stop the server and its workers first."
    with closing(_take(home, "BEGIN EXCLUSIVE", busy)):
        yield


def _take(home: Path, begin: str, busy: str) -> sqlite3.Connection:
    if not (path := home / NAME).exists():
        path.touch()  # Its error says more than that of SQLite.
    lock = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
    try:
        lock.execute(begin)
        lock.execute("SELECT 1 FROM sqlite_master").fetchall()
    except sqlite3.Error as error:
        lock.close()
        is_busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        raise Refused(busy if is_busy else f"{path} cannot be locked: {error}.") from None
    return lock
