"""The census of waits: every command, function, job, page and API route, at two sizes.

What there is to time is read from the registries. Pages and routes need nothing written for them.
A command, function or job that has no recipe here, and no stated reason, fails the census.
"""

from typing import NamedTuple

PATIENCE = 2  # The seconds after which a wait must show progress.


class Wait(NamedTuple):
    """One piece of work at one size. With no `clock`, it was not timed, and `note` says why."""

    kind: str
    name: str
    clock: float | None = None
    cpu: float = 0
    progress: str = ""  # What a person saw of it meanwhile, if anything.
    note: str = ""
    is_fault: bool = False


def untimed(kind: str, names: set[str], timed: set[str], reasons: dict[str, str]) -> list[Wait]:
    """List the registered work that was not timed. What has no reason is a fault."""
    return [
        Wait(kind, name, note=reasons.get(name, "it has no recipe"), is_fault=name not in reasons)
        for name in sorted(names - timed)
    ]
