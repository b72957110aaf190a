"""Work through many hosts a few at a time, without pressing any one of them."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TypeVar

from tabular.errors import InputError

AT_ONCE = 4
PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 60.0
_TICK_SECONDS = 1.0

Task = TypeVar("Task")
Result = TypeVar("Result")


class Busy(InputError):
    """Report that a host asks for a pause."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


def paced(
    tasks: Iterable[Task], host_of: Callable[[Task], str], work: Callable[[Task], Result]
) -> Iterator[list[tuple[Task, "Future[Result]"]]]:
    """Yield the tasks that have ended, at least once a second even if none has.

    A host gets one task at a time, then a pause; the host "" gets no pause. A task that meets
    `Busy` is tried once more, after the pause that was asked for.
    """
    waiting: dict[str, deque[tuple[Task, bool]]] = defaultdict(deque)
    for task in tasks:
        waiting[host_of(task)].append((task, True))
    free_at = dict.fromkeys(waiting, 0.0)
    running: dict[Future[Result], tuple[str, Task, bool]] = {}
    with ThreadPoolExecutor(AT_ONCE) as pool:
        while free_at or running:
            now = time.monotonic()
            due = [host for host, moment in free_at.items() if moment <= now]
            for host in due[: AT_ONCE - len(running)]:
                del free_at[host]
                task, is_first_try = waiting[host].popleft()
                running[pool.submit(work, task)] = host, task, is_first_try
            next_due = [moment - now for moment in free_at.values() if moment > now]
            ended = []
            for future in _ending(running, min([_TICK_SECONDS, *next_due])):
                host, task, is_first_try = running.pop(future)
                pause, error = PAUSE_SECONDS if host else 0.0, future.exception()
                if isinstance(error, Busy):
                    pause = max(pause, min(error.seconds, LONGEST_PAUSE_SECONDS))
                if isinstance(error, Busy) and is_first_try and error.seconds <= pause:
                    waiting[host].appendleft((task, False))
                else:
                    ended.append((task, future))
                if waiting[host]:
                    free_at[host] = time.monotonic() + pause
            yield ended


def _ending(running: Iterable["Future[Result]"], seconds: float) -> set["Future[Result]"]:
    if futures := set(running):
        return wait(futures, seconds, FIRST_COMPLETED).done
    time.sleep(seconds)
    return set()
