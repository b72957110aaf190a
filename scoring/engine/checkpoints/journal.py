"""Keep a checkpoint's answers as they come, so that a run that is killed can go on.

They are kept under the checkpoint's fingerprint, so other weights in the same folder never get
them, and no test of the kept answers is needed. A run that finishes removes its own.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from llms.cache import Cache, OpenCache
from llms.local.checkpoint import Checkpoint

# Another version of any of these may word, tokenize or compute a prompt differently.
LIBRARIES = ("civiq", "torch", "transformers")
_TABLE = "CREATE TABLE IF NOT EXISTS checkpoint_answers (key TEXT PRIMARY KEY, answer TEXT)"


class Journal:
    """A journal has a row for each answer. It holds no prompt, and with no cache it holds nothing.

    A `question` is all that decides an answer besides the checkpoint, in JSON's types.
    """

    def __init__(
        self, cache: OpenCache | None = None, fingerprint: str = "", device: str = ""
    ) -> None:
        self.fingerprint = fingerprint
        self._cache, self._keys = cache, list[str]()
        self._about = [fingerprint, device, *map(version, LIBRARIES)] if cache else []

    def read(self, question: object) -> Any:
        """Return the answer that was kept for a question, or None."""
        if not self._cache:
            return None
        self._keys.append(key := self._key(question))
        row = self._cache.execute("SELECT answer FROM checkpoint_answers WHERE key = ?", key)
        return row and json.loads(row[0])

    def write(self, question: object, answer: object) -> None:
        if self._cache:
            query = "INSERT OR REPLACE INTO checkpoint_answers VALUES (?, ?)"
            self._cache.execute(query, self._key(question), json.dumps(answer))

    def finish(self) -> None:
        """Remove the answers to every question that was looked up."""
        if self._cache:
            self._cache.execute(
                "DELETE FROM checkpoint_answers WHERE key IN (SELECT value FROM json_each(?))",
                json.dumps(self._keys),
            )

    def _key(self, question: object) -> str:
        return hashlib.sha256(json.dumps([self._about, question]).encode()).hexdigest()


@contextmanager
def journal_of(checkpoint: Checkpoint, cache: Cache | None) -> Iterator[Journal]:
    """Open a checkpoint's journal in a cache's file."""
    if not cache:
        yield Journal()
        return
    with cache.opened() as opened:
        opened.execute("PRAGMA secure_delete = ON")  # A written answer may quote a controlled item.
        opened.execute(_TABLE)
        yield Journal(opened, checkpoint.fingerprint, str(checkpoint.device))
