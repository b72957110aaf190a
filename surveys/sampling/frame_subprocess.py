"""Work on a frame in a process of its own.

A job would have to store the frame. The web process would keep respondents waiting while it read
one, and would hold on to the memory.
"""

import os
import pickle
import pkgutil
import subprocess
import sys
import threading
from typing import Any

from studies.errors import Refused
from surveys.sampling import limits
from tabular.errors import InputError

# Waiting for the process takes one of the server's few threads.
_turn = threading.Lock()


def here(task: str, **arguments: Any) -> Any:
    """Call a function of `frames` in this process."""
    return pkgutil.resolve_name(f"surveys.sampling.frames:{task}")(**arguments)


def run(task: str, *, name: str, **arguments: Any) -> Any:
    """Call a function of `frames` on the file that messages call `name`."""
    if arguments["path"].stat().st_size > limits.FRAME_MB * 1_000_000:
        raise InputError(
            f"{name} is over the limit of {limits.FRAME_MB} MB; remove the columns that the"
            " invitations do not need."
        )
    if not _turn.acquire(blocking=False):
        raise Refused("Another frame is being read. Try again in a minute.")
    try:
        finished = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=pickle.dumps((task, {"name": name, **arguments})),
            # A traceback could quote the frame, so it goes to no log.
            capture_output=True,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            timeout=limits.FRAME_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise InputError(
            f"{name} took more than {limits.FRAME_SECONDS} seconds; CSV is the quickest format,"
            " for the frame and for the invitation list."
        ) from None
    finally:
        _turn.release()
    if finished.returncode:
        raise InputError(f"Reading {name} failed, perhaps for lack of memory; try fewer columns.")
    result = pickle.loads(finished.stdout)
    if isinstance(result, InputError):
        raise result
    return result


def _serve() -> None:
    task, arguments = pickle.load(sys.stdin.buffer)
    try:
        result = here(task, **arguments)
    except InputError as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
