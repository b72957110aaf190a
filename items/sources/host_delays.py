"""Work through many hosts a few at a time, without pressing any one of them."""

import math
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from statistics import fmean
from typing import Generic, TypeVar

from tabular.errors import InputError
from tabular.plurals import counted

AT_ONCE = 4
PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 60.0
_TICK_SECONDS = 1.0
_RECENT = 50  # tasks, from whose time the rest is estimated

Task = TypeVar("Task")
Result = TypeVar("Result")


class Busy(InputError):
    """Report that a host asks for a pause."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


def pause_for(asked: float) -> float:
    """Return the pause after a request to a host that asks for this many seconds."""
    return max(PAUSE_SECONDS, min(asked, LONGEST_PAUSE_SECONDS))


def seconds_for(loads: Iterable[tuple[int, float]], seconds_each: float = 0.0) -> float:
    """Return how long hosts take, each with its number of tasks and its pause."""
    busy = [(count, pause) for count, pause in loads if count]
    slowest = max((count * (seconds_each + pause) - pause for count, pause in busy), default=0.0)
    return max(slowest, sum(count for count, _ in busy) * seconds_each / AT_ONCE)


def rough_time(seconds: float) -> str:
    """Return a length of time, no more exactly than it can be foreseen."""
    minutes = max(round(seconds / 60), 1)
    return counted(minutes, "minute") if minutes < 100 else counted(round(minutes / 60), "hour")


class Pacer(Generic[Task, Result]):
    """Give a host one task at a time, then a pause. The host "" gets no pause.

    A task that meets `Busy` is tried once more, after the pause that was asked for. `pause_asked`
    gives a host's own wish for a longer pause. Tasks may be added or dropped during a run, and the
    pauses hold from one run to the next.
    """

    def __init__(
        self,
        host_of: Callable[[Task], str],
        work: Callable[[Task], Result],
        pause_asked: Callable[[str], float] = lambda host: 0.0,
    ) -> None:
        self._host_of, self._work, self._pause_asked = host_of, work, pause_asked
        self._waiting: dict[str, deque[tuple[Task, bool]]] = defaultdict(deque)
        self._free_at: dict[str, float] = defaultdict(float)
        self._durations: deque[float] = deque(maxlen=_RECENT)

    def add(self, tasks: Iterable[Task]) -> None:
        for task in tasks:
            self._waiting[self._host_of(task)].append((task, True))

    def keep(self, is_wanted: Callable[[Task], bool]) -> None:
        """Drop the waiting tasks that are no longer wanted."""
        for host, queued in list(self._waiting.items()):
            self._waiting[host] = deque(each for each in queued if is_wanted(each[0]))
            if not self._waiting[host]:
                del self._waiting[host]

    def seconds_left(self) -> float | None:
        """Estimate the waiting tasks' time from the latest ones. None until one has ended."""
        if not self._durations:
            return None
        loads = ((len(queued), self._pause(host)) for host, queued in self._waiting.items())
        return seconds_for(loads, fmean(self._durations))

    def run(self) -> Iterator[list[tuple[Task, "Future[Result]"]]]:
        """Yield the tasks that have ended, at least once a second even if none has."""
        running: dict[Future[Result], tuple[str, Task, bool, float]] = {}
        with ThreadPoolExecutor(AT_ONCE) as pool:
            while self._waiting or running:
                now = time.monotonic()
                moments = {host: self._free_at[host] for host in self._waiting}
                due = sorted(
                    (host for host in moments if moments[host] <= now), key=moments.__getitem__
                )
                for host in due[: AT_ONCE - len(running)]:
                    self._free_at[host] = math.inf
                    task, is_first_try = self._waiting[host].popleft()
                    if not self._waiting[host]:
                        del self._waiting[host]
                    running[pool.submit(self._work, task)] = host, task, is_first_try, now
                next_due = [moment - now for moment in moments.values() if moment > now]
                ended = []
                for future in _ending(running, min([_TICK_SECONDS, *next_due])):
                    host, task, is_first_try, began = running.pop(future)
                    self._durations.append(time.monotonic() - began)
                    pause, error = self._pause(host), future.exception()
                    if isinstance(error, Busy):
                        pause = max(pause, min(error.seconds, LONGEST_PAUSE_SECONDS))
                    if isinstance(error, Busy) and is_first_try and error.seconds <= pause:
                        self._waiting[host].appendleft((task, False))
                    else:
                        ended.append((task, future))
                    self._free_at[host] = time.monotonic() + pause
                yield ended

    def _pause(self, host: str) -> float:
        return pause_for(self._pause_asked(host)) if host else 0.0


def _ending(running: Iterable["Future[Result]"], seconds: float) -> set["Future[Result]"]:
    if futures := set(running):
        return wait(futures, seconds, FIRST_COMPLETED).done
    time.sleep(seconds)
    return set()
