"""Send chat requests to an OpenAI-compatible server, several at a time."""

import asyncio
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import nullcontext
from typing import TYPE_CHECKING

from llms.account import Account, Meter
from llms.budget import UNPRICED, Budget, Prices
from llms.chat import Endpoint, Reply, Request

if TYPE_CHECKING:
    from llms.cache import Cache, OpenCache

__all__ = ["Endpoint", "Reply", "Request", "complete"]

HEED_EVERY = 0.25  # seconds


def complete(
    endpoint: Endpoint,
    requests: Iterable[Request],
    cache: "Cache | None" = None,
    *,
    account: Account | None = None,
    prices: Prices = UNPRICED,
    heed: Callable[[], object] = lambda: None,
) -> Generator[Reply, None, None]:
    """Yield a reply to each request as it finishes, or raise ModelError once one fails for good.

    Requests are drawn only as there is room for them, and closing the generator cancels those in
    flight. The event loop runs only between yields, so the caller may use Django's ORM. A run that
    the cache answers in full needs neither the server nor its key.

    Every try is charged to `account` at `prices`. Once its budget has no room for the next request,
    the replies in flight are handed over and OverBudget is raised.

    `heed` is called a few times a second while replies are awaited, and may use the ORM too. An
    exception from it cancels the calls in flight and passes to the caller.
    """
    meter = (account or Account(Budget())).meter(endpoint, prices)
    with cache.opened() if cache else nullcontext() as opened:
        yield from _complete(endpoint, iter(requests), opened, meter, heed)


def _complete(
    endpoint: Endpoint,
    waiting: Iterator[Request],
    cache: "OpenCache | None",
    meter: Meter,
    heed: Callable[[], object],
) -> Generator[Reply, None, None]:
    def until_unknown() -> Generator[Reply, None, Request | None]:
        """Yield cached replies, and return the first request that has none."""
        for request in waiting:
            if not (known := cache and cache.get(endpoint, request)):
                return request
            meter.settle(known)
            yield known
        return None

    if not (request := (yield from until_unknown())):
        return

    from llms.connection import Connection  # A cached run need not import `openai`.

    running: set[asyncio.Task[Reply]] = set()
    places, heeded = 1, time.monotonic()  # The first goes alone, so a wrong setting costs one call.
    with asyncio.Runner() as runner:
        connection = Connection(endpoint, cache, meter)
        try:
            while True:
                while len(running) < places:
                    if not (request := request or (yield from until_unknown())):
                        break
                    if not (asking := connection.start(request, runner.get_loop())):
                        if not running:
                            raise meter.shortfall(request)
                        break
                    running.add(asking)
                    request = None
                if not running:
                    return
                runner.run(_until_any_is_done(running))
                done = [task for task in running if task.done()]
                # Replies that were paid for are handed over before a failure ends the run.
                for task in sorted(done, key=lambda task: task.exception() is not None):
                    running.remove(task)
                    places = endpoint.concurrency
                    yield task.result()
                if time.monotonic() - heeded >= HEED_EVERY:
                    heeded = time.monotonic()
                    heed()
        finally:
            runner.run(connection.close(running))


async def _until_any_is_done(running: set[asyncio.Task[Reply]]) -> None:
    """Wait for a task to end, and return nothing: `Runner.run` is slow to `repr` a result."""
    await asyncio.wait(running, timeout=HEED_EVERY, return_when=asyncio.FIRST_COMPLETED)
