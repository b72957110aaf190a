"""Keep replies in an SQLite file, so that no finished call is paid for twice."""

import hashlib
import json
import sqlite3
from contextlib import closing, suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

from llms.chat import Endpoint, Reply, Request, Token
from llms.errors import ModelError
from llms.replies.structured import checked

_WORKED_OUT_AGAIN = {"request", "parsed", "fault", "cached"}
_KEPT = [field.name for field in fields(Reply) if field.name not in _WORKED_OUT_AGAIN]


class Cache:
    """Keeps replies in one file. Threads and processes may share it, and it needs no closing."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)

    def get(self, endpoint: Endpoint, request: Request) -> Reply | None:
        with self.opened() as cache:
            return cache.get(endpoint, request)

    def put(self, endpoint: Endpoint, reply: Reply) -> None:
        with self.opened() as cache:
            cache.put(endpoint, reply)

    def opened(self) -> "closing[OpenCache]":
        """Open the file for a whole run, since opening it costs more than a request."""
        return closing(OpenCache(self.path))


class OpenCache:
    """Holds the cache's file open. Each reply is committed as it is put, and no lock is kept."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._db: sqlite3.Connection | None = None

    def get(self, endpoint: Endpoint, request: Request) -> Reply | None:
        if not (self._db or self._path.exists()):
            return None
        row = self.execute("SELECT reply FROM replies WHERE key = ?", key_of(endpoint, request))
        return reply_from(request, json.loads(row[0])) if row else None

    def put(self, endpoint: Endpoint, reply: Reply) -> None:
        kept = json.dumps(kept_of(reply))
        self.execute(
            "INSERT OR REPLACE INTO replies VALUES (?, ?)", key_of(endpoint, reply.request), kept
        )

    def close(self) -> None:
        if self._db:
            self._db.close()

    def execute(self, query: str, *values: str) -> Any:
        """Run one statement, and return its first row."""
        try:
            return (self._db or self._connect()).execute(query, values).fetchone()
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", None) or error
            raise ModelError(
                f"The cache of replies {self._path} cannot be used ({cause}); "
                "delete it or make it writable."
            ) from None

    def _connect(self) -> sqlite3.Connection:
        if not self._path.exists():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
        # A run that is dropped unfinished may be closed by another thread's garbage collection.
        self._db = db = sqlite3.connect(
            self._path, timeout=60, isolation_level=None, check_same_thread=False
        )
        # With a write-ahead log, a commit outlives the process without waiting for the disk.
        # The switch fails at once while another process is making it, which is as good.
        with suppress(sqlite3.OperationalError):
            db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT)")
        return db


def kept_of(reply: Reply) -> dict[str, Any]:
    """Return what is stored of a reply, as JSON's types."""
    kept = {name: getattr(reply, name) for name in _KEPT}
    return kept | {"logprobs": reply.logprobs and list(map(vars, reply.logprobs))}


def reply_from(request: Request, kept: dict[str, Any]) -> Reply:
    """Return the reply to `request` of which `kept_of` gave `kept`."""
    logprobs = kept["logprobs"] and tuple(Token(**token) for token in kept["logprobs"])
    whole = kept | {"logprobs": logprobs, "dropped": tuple(kept["dropped"])}
    return checked(Reply(request, cached=True, **whole))


def key_of(endpoint: Endpoint, request: Request) -> str:
    """Return a digest of the address, the model's name and the request."""
    asked = vars(request) | {
        "schema": request.schema and request.schema.model_json_schema(),
        "temperature": float(request.temperature),
    }
    # Fields that a plain request leaves empty are no part of its key.
    for name in ("extra", "earlier"):
        if not asked[name]:
            del asked[name]
    # Only its id tells one unseeded sample of a prompt from the next.
    if request.temperature == 0 or request.seed is not None:
        del asked["id"]
    whole = [endpoint.base_url.rstrip("/"), endpoint.model, asked]
    return hashlib.sha256(json.dumps(whole, sort_keys=True).encode()).hexdigest()
