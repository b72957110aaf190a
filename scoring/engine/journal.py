"""Keep a run's replies as they arrive, so that a run that stops can go on.

An address and a name do not say which weights answer, so a finished run's replies are read back
only on request. Those of an unfinished run are read back, and `rechecks` then tests them.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from llms.cache import Cache, OpenCache, kept_of, key_of, reply_from
from llms.chat import Endpoint, Reply
from scoring.engine.exchanges import Exchange

_TABLE = "CREATE TABLE IF NOT EXISTS calls (key TEXT PRIMARY KEY, replies TEXT, is_finished INT)"


class Journal:
    """A journal has a row for each call, in the file of a cache. It holds no prompt."""

    def __init__(self, cache: OpenCache, *, reads_finished: bool) -> None:
        self._cache, self._reads_finished = cache, reads_finished
        self._keys: dict[Exchange, str] = {}
        cache.execute(_TABLE)

    def restore(self, endpoint: Endpoint, exchange: Exchange) -> None:
        """Take a new exchange into the journal, and give it the replies that were kept for it."""
        request = exchange.request
        key = self._keys[exchange] = f"{key_of(endpoint, request)}/{request.id}"
        row = self._cache.execute("SELECT replies, is_finished FROM calls WHERE key = ?", key)
        if not row or (row[1] and not self._reads_finished):
            return
        kept = json.loads(row[0])
        exchange.tries = [reply_from(exchange.with_room(n), each) for n, each in kept["tries"]]
        for _, each in kept["second"]:
            exchange.second = reply_from(exchange.second_request(), each)
        if not row[1]:
            exchange.set_aside = [reply_from(exchange.with_room(n), e) for n, e in kept["aside"]]
        exchange.is_kept = bool(exchange.tries)

    def write(self, exchange: Exchange) -> None:
        kept = {
            "tries": _stored(exchange.tries),
            "second": _stored([exchange.second] if exchange.second else []),
            "aside": _stored(exchange.set_aside),
        }
        query = "INSERT OR REPLACE INTO calls VALUES (?, ?, 0)"
        self._cache.execute(query, self._keys[exchange], json.dumps(kept))

    def finish(self) -> None:
        """Mark the run as finished, so that the next one asks its own model."""
        self._cache.execute(
            "UPDATE calls SET is_finished = 1 WHERE key IN (SELECT value FROM json_each(?))",
            json.dumps(list(self._keys.values())),
        )


@contextmanager
def journal_in(cache: Cache | None, *, reads_finished: bool) -> Iterator[Journal | None]:
    """Open the journal in a cache's file. A run with no cache has no journal."""
    if not cache:
        yield None
        return
    with cache.opened() as opened:
        yield Journal(opened, reads_finished=reads_finished)


def _stored(replies: list[Reply]) -> list[tuple[int, dict[str, object]]]:
    return [(reply.request.max_tokens, kept_of(reply)) for reply in replies]
