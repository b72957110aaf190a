"""Send chat requests to an OpenAI-compatible server, several at a time."""

import asyncio
import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from llms.errors import ModelError

if TYPE_CHECKING:
    from pydantic import BaseModel

    from llms.cache import Cache, OpenCache


@dataclass(frozen=True)
class Endpoint:
    """A model on a server. It holds the name of the key's variable, never the key."""

    base_url: str
    model: str
    api_key_env: str | None = None
    concurrency: int = 8
    timeout: float = 120.0  # seconds for one attempt
    retries: int = 5

    def __post_init__(self) -> None:
        try:
            url = urlsplit(self.base_url)
            usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
        except ValueError:
            usable = False
        # The address is left out of this message, since it may hold a secret.
        if not usable or not self.base_url.isprintable() or "@" in url.netloc or url.query:
            raise ModelError(
                "The base URL must look like http://localhost:8000/v1, with no password or query."
            )

    def read_key(self) -> str | None:
        if self.api_key_env is None:
            return None
        key = os.environ.get(self.api_key_env, "").strip()
        if key and key.isascii() and key.isprintable():
            return key
        # People paste the key itself where its variable's name belongs: don't print that.
        is_name = self.api_key_env.isidentifier() and self.api_key_env.isupper()
        name = self.api_key_env if is_name else "named for the key"
        raise ModelError(f"The environment variable {name} is not set to a key.")


@dataclass(frozen=True)
class Request:
    id: str  # the caller's own, to match the reply with; it is not sent
    prompt: str
    temperature: float = 0.0
    max_tokens: int = 256
    system: str = ""
    schema: "type[BaseModel] | None" = None
    top_logprobs: int = 0  # how many of the likeliest tokens to report at each position
    seed: int | None = None
    # Whether a reply whose reasoning used every token is handed over, instead of ending the run.
    allow_empty: bool = False


@dataclass(frozen=True)
class Token:
    text: str
    logprob: float
    likeliest: dict[str, float]  # log probabilities of the top tokens at this position


@dataclass(frozen=True)
class Reply:
    request: Request
    text: str  # without the reasoning
    model: str  # as the server names it, often with a version
    cut_short: bool
    parsed: "BaseModel | None" = None
    fault: str = ""  # a sentence on why a request with a schema has nothing in `parsed`
    prompt_tokens: int = 0  # a cached reply keeps its counts, though it cost nothing this time
    completion_tokens: int = 0
    cached: bool = False
    logprobs: tuple[Token, ...] | None = None  # None where the server gave none
    tokens_estimated: bool = False
    reasoning: str = ""
    dropped: tuple[str, ...] = ()  # settings that the server would not take, such as "temperature"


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

    from llms.connection import Connection  # A cached run need not import aiohttp.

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
    """Returns nothing, since `Runner.run` spends long on the `repr` of whatever is returned."""
    await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
