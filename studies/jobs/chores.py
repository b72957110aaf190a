"""Small upkeep that is done about once a minute, whatever jobs are running."""

import logging
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

EVERY_SECONDS = 60

Chore = Callable[[], None]

_chores: list[Chore] = []
_memories: dict[str, dict[Any, Any]] = {}

logger = logging.getLogger(__name__)


def chore(work: Chore) -> Chore:
    _chores.append(work)
    return work


def do_all() -> None:
    for work in _chores:
        try:
            work()
        except Exception:
            logger.exception("The chore %s failed", work.__name__)


def memory(name: str) -> dict[Any, Any]:
    """Return a place for what a chore keeps from one round to the next.

    It outlives a process that hands over to another, but not a crash or a restart of the server.
    """
    return _memories.setdefault(name, {})


def hand_over(path: Path) -> None:
    """Leave what the chores remember in a private file, for the next process."""
    path.parent.mkdir(mode=0o700, exist_ok=True)
    path.write_bytes(pickle.dumps(_memories))


def take_over(path: Path) -> bool:
    """Take what the last process left, and say whether it left anything."""
    if not path.exists():
        return False
    left = path.read_bytes()
    path.unlink()
    for name, remembered in pickle.loads(left).items():
        memory(name).update(remembered)
    return True
