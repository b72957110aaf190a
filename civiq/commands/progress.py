"""Show how far a long command has come, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

LINE_EVERY_SECONDS = 30


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a function that takes a stage, and how many of its steps are done out of how many."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield _lines()
        return
    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total
        )


def _lines() -> Callable[[str, int, int], None]:
    """Return a function that prints the progress as plain lines.

    A log cannot redraw a bar, so it gets a line now and then, and none from a short command.
    """
    told_at = monotonic()

    def tell(stage: str, done: int, total: int) -> None:
        nonlocal told_at
        if monotonic() - told_at >= LINE_EVERY_SECONDS:
            told_at = monotonic()
            print(f"{stage} {done:,}/{total:,}", file=sys.stderr)

    return tell
