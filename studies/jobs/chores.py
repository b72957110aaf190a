"""Small upkeep that is done about once a minute, whatever jobs are running."""

import logging
from collections.abc import Callable

EVERY_SECONDS = 60

Chore = Callable[[], None]

_chores: list[Chore] = []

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
