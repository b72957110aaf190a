"""Work on a frame in a process of its own.

A job would have to store the frame. The web process would keep respondents waiting while it read
one, and would hold on to the memory.
"""

import pkgutil
import threading
from contextlib import closing
from typing import Any

from studies.errors import Refused
from surveys.sampling import limits
from tabular import isolation
from tabular.errors import InputError

_FRAMES = "surveys.sampling.frames"
# Waiting for the process takes one of the server's few threads.
_turn = threading.Lock()


def here(task: str, **arguments: Any) -> Any:
    """Call a function of `frames` in this process."""
    return pkgutil.resolve_name(f"{_FRAMES}:{task}")(**arguments)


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
        with closing(isolation.Process()) as process:
            arguments["name"] = name
            return process.call(f"{_FRAMES}:{task}", arguments, seconds=limits.FRAME_SECONDS)
    except isolation.TimedOut:
        raise InputError(
            f"{name} took more than {limits.FRAME_SECONDS} seconds; CSV is the quickest format,"
            " for the frame and for the invitation list."
        ) from None
    except (isolation.Died, MemoryError):
        raise InputError(
            f"Reading {name} failed, perhaps for lack of memory; try fewer columns."
        ) from None
    finally:
        _turn.release()
