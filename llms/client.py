"""Send chat requests to an OpenAI-compatible server, several at a time."""

import asyncio
from collections.abc import Generator, Iterable, Iterator
from contextlib import nullcontext
from typing import TYPE_CHECKING

from llms.chat import Endpoint, Reply, Request

if TYPE_CHECKING:
    from llms.cache import Cache, OpenCache

__all__ = ["Endpoint", "Reply", "Request", "complete"]


def complete(
    endpoint: Endpoint, requests: Iterable[Request], cache: "Cache | None" = None
) -> Generator[Reply, None, None]:
    """Yield a reply to each request as it finishes, or raise ModelError once one fails for good.

    Requests are drawn only as there is room for them, and closing the generator cancels those in
    flight. The event loop runs only between yields, so the caller may use Django's ORM. A run that
    the cache answers in full needs neither the server nor its key.
    """
    with cache.opened() if cache else nullcontext() as opened:
        yield from _complete(endpoint, iter(requests), opened)


def _complete(
    endpoint: Endpoint, waiting: Iterator[Request], cache: "OpenCache | None"
) -> Generator[Reply, None, None]:
    for first in waiting:
        if not (known := cache and cache.get(endpoint, first)):
            break
        yield known
    else:
        return

    from llms.connection import Connection  # A cached run need not import `openai`.

    running: set[asyncio.Task[Reply]] = set()
    with asyncio.Runner() as runner:
        connection = Connection(endpoint, cache)
        try:
            # The first request goes alone, so that a wrong setting costs one call.
            yield runner.run(connection.ask(first, check_model=True))
            while True:
                while len(running) < endpoint.concurrency and (request := next(waiting, None)):
                    if known := cache and cache.get(endpoint, request):
                        yield known
                    else:
                        running.add(runner.get_loop().create_task(connection.ask(request)))
                if not running:
                    return
                runner.run(_until_any_is_done(running))
                done = [task for task in running if task.done()]
                # Replies that were paid for are handed over before a failure ends the run.
                for task in sorted(done, key=lambda task: task.exception() is not None):
                    running.remove(task)
                    yield task.result()
        finally:
            runner.run(connection.close(running))


async def _until_any_is_done(running: set[asyncio.Task[Reply]]) -> None:
    """Wait for a task to end, and return nothing: `Runner.run` is slow to `repr` a result."""
    await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
