"""Run a parser in a process of its own, so that a hostile file costs only its limits."""

import faulthandler
import os
import pickle
import pkgutil
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any

from tabular.errors import InputError


class Died(Exception):
    """The process ended without an answer."""


class TimedOut(Died):
    """The process was ended because it took too long."""


class Process:
    """A process that calls one function at a time, with at most `most_bytes` of memory if given.

    It can be used again after a call that returned, which saves starting another.
    """

    def __init__(self, most_bytes: int = 0) -> None:
        # -P keeps the working folder, which may hold anything, off the import path.
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(most_bytes)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # A traceback could quote the file.
        )

    def call(self, function: str, arguments: dict[str, Any], *, seconds: float) -> Any:
        """Return what `module:function` returns, or raise its `InputError` or `MemoryError`.

        Any other failure raises `Died`. After any exception the process has ended.
        """
        assert self._child.stdin is not None
        assert self._child.stdout is not None
        began = time.monotonic()
        try:
            pickle.dump((function, arguments, seconds), self._child.stdin)
            self._child.stdin.flush()
            result = pickle.load(self._child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            result = TimedOut() if time.monotonic() - began >= seconds else Died()
        if isinstance(result, Exception):
            self.close()
            raise result
        return result

    def close(self) -> None:
        """End the process, and free its memory."""
        if self._child.returncode is None:
            self._child.communicate()


def _serve(most_bytes: int) -> None:
    with suppress(ImportError, ValueError):  # Windows has neither call, and macOS no such limit.
        import resource

        os.nice(5)  # Respondents come first.
        if most_bytes:
            resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))
    answers, sys.stdout = sys.stdout.buffer, sys.stderr  # A library's print must not garble them.
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, arguments, seconds = pickle.load(sys.stdin.buffer)
        # This watchdog ends the process even in the middle of a parser's C code.
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            result = pkgutil.resolve_name(function)(**arguments)
        except InputError as error:
            result = InputError(str(error))
        except MemoryError:
            result = MemoryError()
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(result, answers)
        answers.flush()


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
