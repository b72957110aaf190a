"""Let a long loop say how far it has come, to the job or command that runs it."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Step(NamedTuple):
    """The step that a loop is about to take, counted from 1. A `total` of 0 is not known."""

    noun: str
    number: int
    total: int

    def __str__(self) -> str:
        said = f"{self.noun} {self.number:,}"
        return f"{said} of {self.total:,}" if self.total else said


_listener: ContextVar[Callable[[Step], None]] = ContextVar("listener", default=lambda _: None)


def steps(things: Iterable[T], noun: str, total: int = 0) -> Iterator[T]:
    """Yield the things, and tell the listener of each, as in "item 7 of 90", unless it is alone.

    `total` is needed only for things that have no length. A job's listener writes to the database
    and ends a cancelled job, so no query may be left half read between two steps.
    """
    tell, total = _listener.get(), len(things) if isinstance(things, Sized) else total
    for number, thing in enumerate(things, 1):
        if total != 1:
            tell(Step(noun, number, total))
        yield thing


@contextmanager
def listening(listener: Callable[[Step], None]) -> Iterator[None]:
    """Tell `listener` of the steps that this thread takes during the block."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
