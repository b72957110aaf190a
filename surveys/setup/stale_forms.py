"""Keep a form that was opened earlier from silently undoing a colleague's change."""

import hashlib
import json
from dataclasses import asdict
from typing import Any

from studies.errors import Refused


class Stale(Refused):
    """Refuse a save from a form that was opened before someone else's change.

    `seen` is what the form has to carry for a second save to go through.
    """

    def __init__(self, message: str, seen: str | int) -> None:
        super().__init__(message)
        self.seen = seen


def fingerprint(state: Any) -> str:
    """Return a short hash of a dataclass's fields."""
    return hashlib.sha256(json.dumps(asdict(state), default=str).encode()).hexdigest()[:16]


def require_fresh(state: Any, seen: str | None) -> None:
    """Raise `Stale` unless `seen` is the fingerprint of the stored state.

    `seen` is None where no form stood between reading and saving.
    """
    if seen not in (None, now := fingerprint(state)):
        raise Stale(
            "Someone changed this while you were editing, so yours is not saved yet. "
            "Compare in another tab, then save again to replace their version.",
            now,
        )


def changes(before: Any, after: Any) -> dict[str, Any]:
    """Return the fields in which two dataclasses differ, with their new values."""
    old = asdict(before)
    return {name: value for name, value in asdict(after).items() if value != old[name]}
