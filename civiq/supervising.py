"""Keep the job workers beside the web server alive."""

import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

LOOK_EVERY_SECONDS = 1


@contextmanager
def workers(count: int) -> Iterator[None]:
    """Jobs get processes of their own, so that a long one never keeps a respondent waiting."""
    command, stop = [sys.executable, "-m", "civiq", "work", "--with-parent"], threading.Event()
    running = [subprocess.Popen(command) for _ in range(count)]

    def watch() -> None:
        while not stop.wait(LOOK_EVERY_SECONDS):
            running[:] = [p if p.poll() is None else subprocess.Popen(command) for p in running]

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stop.set()
        watcher.join()
        for process in running:
            process.terminate()
            process.wait()
