"""Remember what a stopped run may have paid for tries that left no reply to cache."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple
from hashlib import sha256

from llms.account import Account
from llms.budget import Usage
from llms.cache import Cache

_TABLE = "CREATE TABLE IF NOT EXISTS losses (run TEXT PRIMARY KEY, usage TEXT)"


@contextmanager
def losses_kept(account: Account, cache: Cache | None, run: str) -> Iterator[None]:
    """Carry an account's losses from one stop of a run to the next, in the cache's file.

    `run` is any text that tells the run from others; only its hash is stored. The losses are stored
    if the block raises, and forgotten once it ends without an error.
    """
    if not cache:
        yield
        return
    key, row = sha256(run.encode(errors="replace")).hexdigest(), None
    with cache.opened() as opened:
        if cache.path.exists():
            opened.execute(_TABLE)
            row = opened.execute("SELECT usage FROM losses WHERE run = ?", key)
        if row:
            account.resume(Usage(*json.loads(row[0])))
        try:
            yield
        except BaseException:
            if account.losses.tokens:
                opened.execute(_TABLE)
                losses = json.dumps(astuple(account.losses))
                opened.execute("INSERT OR REPLACE INTO losses VALUES (?, ?)", key, losses)
            raise
        if row:
            opened.execute("DELETE FROM losses WHERE run = ?", key)
