"""Let respondents' requests take turns on one thread, and store each turn's writes together.

SQLite has one writer, and Python runs one thread at a time, so more threads would only take time
from each other. Requests that wait together share one transaction and so one flush to disk. Each
is still stored whole or not at all, and no reply leaves before that transaction is on disk.
"""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any, NamedTuple, Protocol, TypeVar

from django.db import Error, transaction

from surveys import sql

# Requests gather in this pause before each rotation, and other processes can take the write lock.
PAUSE_SECONDS = 0.004

logger = logging.getLogger(__name__)


class HasStatus(Protocol):
    status: int


R = TypeVar("R", bound=HasStatus)


class Waiting(NamedTuple):
    work: Callable[[], HasStatus]
    reply: asyncio.Future[Any]
    since: float


@dataclass
class Queue:
    """Hold the requests of one kind that wait, oldest first."""

    seconds: float  # A turn starts no further request after this long.
    writes: bool
    patience: float = 0  # It lets less patient queues go first until it has waited this long.
    served_at: float = 0
    waiting: deque[Waiting] = field(default_factory=deque)


class Turns:
    """Serve some queues in rotation, so that a long one delays the others by only a turn."""

    def __init__(self, *queues: Queue) -> None:
        self._queues, self._thread = queues, ThreadPoolExecutor(1)
        self._serving: asyncio.Task[None] | None = None

    def add(self, queue: Queue, work: Callable[[], R]) -> asyncio.Future[R]:
        """Put a request at the end of a queue, and return its reply to wait for.

        `work` is run a second time if its first run had to be undone.
        """
        reply = asyncio.get_running_loop().create_future()
        queue.waiting.append(Waiting(work, reply, time.monotonic()))
        if self._serving is None or self._serving.done():
            self._serving = asyncio.create_task(self._serve())
        return reply

    async def _serve(self) -> None:
        while any(queue.waiting for queue in self._queues):
            await asyncio.sleep(PAUSE_SECONDS)
            for queue in self._queues:
                if queue.waiting and not self._gives_way(queue):
                    await self._give_turn(queue)

    def _gives_way(self, queue: Queue) -> bool:
        # Going by its oldest request alone, a backlog would take its full share of every rotation.
        waited = time.monotonic() - max(queue.waiting[0].since, queue.served_at)
        return waited < queue.patience and any(
            each.waiting and each.patience < queue.patience for each in self._queues
        )

    async def _give_turn(self, queue: Queue) -> None:
        taken = [queue.waiting.popleft()]
        turn = asyncio.get_running_loop().run_in_executor(self._thread, _take_turn, queue, taken)
        await asyncio.wait([turn])
        queue.served_at = time.monotonic()
        for place, (_, reply, _) in enumerate(taken):
            if reply.cancelled():
                continue
            if error := turn.exception():
                reply.set_exception(error)
            else:
                reply.set_result(turn.result()[place])


def _take_turn(queue: Queue, taken: list[Waiting]) -> list[HasStatus]:
    """Return the replies to `taken`, which grows by as many requests as there is time for."""
    if not (queue.writes and queue.waiting):
        return _run(queue, taken, is_growing=not queue.writes)
    try:
        with sql.writing():
            replies = _run(queue, taken, is_growing=True)
            # After a fault the database may have undone what the earlier replies call saved.
            if not transaction.get_rollback() and not any(map(_has_failed, replies)):
                return replies
            transaction.set_rollback(True)
    except Error:
        logger.exception("Storing several requests together failed, so each is tried alone.")
    return _run(queue, taken, is_growing=False)


def _run(queue: Queue, taken: list[Waiting], *, is_growing: bool) -> list[HasStatus]:
    ends, replies = time.monotonic() + queue.seconds, []
    for request in taken:
        sql.database().clean_savepoints()  # With the same names, SQLite can reuse the statements.
        replies.append(request.work())
        has_time = is_growing and time.monotonic() < ends
        if has_time and queue.waiting and not _has_failed(replies[-1]):
            taken.append(queue.waiting.popleft())
    return replies


def _has_failed(reply: HasStatus) -> bool:
    return reply.status >= HTTPStatus.INTERNAL_SERVER_ERROR
