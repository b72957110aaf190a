"""Read many replies on other processors, while the caller works on the readings so far."""

import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context, parent_process
from threading import Thread

from llms.replies.choice import Reading, read_reply

# A reply, the options as they were shown, and whether the reply was cut short.
Shown = tuple[str, tuple[str, ...], bool]
Known = Callable[[Shown], Reading | None]

_MOST_WORKERS = 4
_IN_A_BATCH = 1000


@contextmanager
def read_ahead(replies: Iterable[Shown]) -> Iterator[Known]:
    """Yield a function that waits for a reply's reading, or returns None for one not among these.

    They are read in their order. Each worker imports the program's main module afresh, so this is
    for commands, and not for a function that users' scripts call.
    """
    places = {shown: place for place, shown in enumerate(dict.fromkeys(replies))}
    every, workers = list(places), min(os.cpu_count() or 1, _MOST_WORKERS)
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker)
    try:
        firsts = range(0, len(every), _IN_A_BATCH)
        batches = [pool.submit(_read, every[first : first + _IN_A_BATCH]) for first in firsts]

        def known(shown: Shown) -> Reading | None:
            if (place := places.get(shown)) is None:
                return None
            return batches[place // _IN_A_BATCH].result()[place % _IN_A_BATCH]

        yield known
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    """Leave Ctrl-C to the command, and end with the command even if that is killed."""

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=end_with_parent, daemon=True).start()


def _read(batch: list[Shown]) -> list[Reading]:
    return [read_reply(reply, options, cut_short=cut_short) for reply, options, cut_short in batch]
