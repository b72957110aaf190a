"""Show how far a long command has come, on standard error."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Event, Thread
from time import monotonic

from tabular.errors import UserError
from tabular.steps import Step, listening

QUIET_SECONDS = 2
LINE_EVERY_SECONDS = 30
REDRAW_SECONDS = 0.25

_command_began: float | None = None


@dataclass
class Progress:
    """The stage that the work has reached. Calling it only takes note, so a loop may do so."""

    latest: tuple[str, int, int]
    step: Step | None = None  # of a loop within the stage

    def __call__(self, stage: str, done: int = 0, total: int = 0) -> None:
        self.latest, self.step = (stage, done, total), None

    def note(self, step: Step) -> None:
        self.step = step

    def __str__(self) -> str:
        stage, done, total = self.latest
        if total:
            return f"{stage} {done:,}/{total:,}"
        return f"{stage}: {step}" if (step := self.step) else f"{stage}…"


@contextmanager
def command_clock() -> Iterator[None]:
    """Count the quiet seconds from here, since a person also waits while a command starts."""
    global _command_began
    _command_began = monotonic()
    try:
        yield
    finally:
        _command_began = None


@contextmanager
def progress_bar(stage: str = "Starting") -> Iterator[Progress]:
    """Yield a function that takes a stage and, if they are known, its steps done and in all.

    Nothing is shown for the first two seconds. A thread does the showing, so work that never
    reports is still seen to be under way. Ask the user nothing inside the block.
    """
    progress, ended = Progress((stage, 0, 0)), Event()
    began = _command_began or monotonic()
    quiet = began + _quiet_seconds() - monotonic()

    def show() -> None:
        if not ended.wait(quiet):
            (_draw_bar if _can_redraw() else _print_lines)(progress, ended)

    thread = Thread(target=show, daemon=True)
    thread.start()
    try:
        with listening(progress.note):
            yield progress
    finally:
        ended.set()
        thread.join()


def _quiet_seconds() -> int:
    said = os.environ.get("CIVIQ_PROGRESS_AFTER") or str(QUIET_SECONDS)
    if not said.isdecimal() or len(said) > 9:
        raise UserError(f"CIVIQ_PROGRESS_AFTER must be a whole number of seconds, not “{said}”.")
    return int(said)


def _can_redraw() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") not in ("dumb", "unknown")


def _draw_bar(progress: Progress, ended: Event) -> None:
    # Importing rich takes as long as some commands do.
    from rich import progress as rich
    from rich.console import Console

    bar = rich.Progress(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        # rich sends what is printed meanwhile to its own console, above the bar.
        redirect_stdout=sys.stdout.isatty(),
    )
    with bar:
        shown, task = None, bar.add_task("", visible=False)
        while not ended.is_set():
            stage, done, total = progress.latest
            if shown != (stage, total):
                bar.remove_task(task)
                shown, task = (stage, total), bar.add_task(str(progress), total=total or None)
            bar.update(task, description=str(progress), completed=done, refresh=True)
            ended.wait(REDRAW_SECONDS)


def _print_lines(progress: Progress, ended: Event) -> None:
    """Print a line for each new stage, and one now and then, since a log cannot redraw a bar."""
    told, told_at = None, 0.0
    while not ended.is_set():
        stage = progress.latest[0]
        if stage != told or monotonic() - told_at >= LINE_EVERY_SECONDS:
            told, told_at = stage, monotonic()
            print(progress, file=sys.stderr, flush=True)
        ended.wait(min(QUIET_SECONDS, LINE_EVERY_SECONDS))
