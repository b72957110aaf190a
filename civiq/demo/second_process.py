"""Take steps of the demo's build in a second process, so that two cores share the work."""

import gc
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from multiprocessing import get_context
from multiprocessing.connection import Connection
from typing import Any

import django
from django.urls import reverse

from studies.errors import Refused

# It imports these while the first process adds the items, when it has nothing else to do.
NEEDED_LATER = (
    "civiq.demo.steps",
    "civiq.urls",
    "weighting.outputs",
    "weighting.runs.computation",
    "governance.releases.files",
    "scoring.runs.results",
    "scoring.codebooks.builder",
    "scipy.cluster.hierarchy",
    "sklearn.metrics",
    "sklearn.feature_extraction.text",
)


@dataclass
class SecondProcess:
    """It takes its steps in the order in which they were started, and stops at a failure."""

    pipe: Connection
    started: int = 0
    finished: int = 0

    def start(self, step: Callable[..., None], *arguments: Any) -> int:
        """Queue a call of `step`, and return its number."""
        self.started += 1
        with suppress(ConnectionError):  # Waiting tells why the process has ended.
            self.pipe.send((step, arguments))
        return self.started

    def wait_for(self, number: int) -> None:
        """Wait until that step is done, or raise the refusal that ended the process."""
        while self.finished < number:
            try:
                refusal = self.pipe.recv()
            except (EOFError, ConnectionError):
                refusal = "The second process that builds the demo stopped unexpectedly."
            if refusal:
                raise Refused(refusal)
            self.finished += 1


@contextmanager
def running() -> Iterator[SecondProcess]:
    """Run the process for the length of the block. A step that is still under way is cut off."""
    context = get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_take_steps, args=(theirs,))
    process.start()
    theirs.close()
    try:
        yield SecondProcess(ours)
    finally:
        process.terminate()
        process.join()
        ours.close()


def _take_steps(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl+C, the first process ends this one.
    gc.disable()  # It lives for a few seconds.
    django.setup()
    from studies import jobs

    # Nobody can see a job's page yet, and each write would wait for the first process's.
    jobs.STEP_SECONDS = 3600
    for name in NEEDED_LATER:
        import_module(name)
    reverse("sign-in")  # The first call reads every route.
    with suppress(EOFError, ConnectionError):  # The first process was killed.
        while True:
            step, arguments = pipe.recv()
            try:
                step(*arguments)
            except Refused as refusal:
                pipe.send(str(refusal))
                return
            pipe.send("")
