"""Parse documents in a process of their own, so that a bomb costs only its limits."""

import atexit
import faulthandler
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import asdict
from datetime import date
from importlib import import_module
from typing import Any

from items.sources import limits
from items.sources.text import Extracted, check_length
from tabular.errors import InputError
from tabular.limits import MB

Reader = subprocess.Popen[bytes]

_LABELS = {"html": "a web page", "pdf": "a PDF", "word": "a Word document"}
# Starting a reader costs many times more than parsing a page, so one that did well is used again.
_idle: list[Reader] = []


def parse(form: str, data: bytes, name: str, charset: str) -> Extracted:
    """`form` names a module in `formats`."""
    reader = _reader()
    assert reader.stdin is not None
    assert reader.stdout is not None
    request = [form, len(data), name, charset, limits.READING_SECONDS]
    began = time.monotonic()
    with suppress(OSError):  # The reader died, which Windows does not report as a broken pipe.
        reader.stdin.writelines([json.dumps(request).encode(), b"\n", data])
        reader.stdin.flush()
    found = json.loads(reader.stdout.readline() or "{}")
    if "text" not in found:
        reader.communicate()
        raise InputError(found.get("refusal") or _cause_of_death(began, form, name))
    _idle.append(reader)
    day = found.pop("published_on")
    return Extracted(**found, published_on=date.fromisoformat(day) if day else None)


@atexit.register
def dismiss_readers() -> None:
    """Free the memory of the readers that are idle."""
    with suppress(IndexError):
        while True:
            _idle.pop().communicate()


def _reader() -> Reader:
    with suppress(IndexError):
        return _idle.pop()
    # -P keeps the working folder, which may hold anything, off the import path.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )


def _cause_of_death(began: float, form: str, name: str) -> str:
    if time.monotonic() - began >= limits.READING_SECONDS:
        return (
            f"{name} takes more than the limit of {limits.READING_SECONDS} seconds to read; "
            "add it in parts, or as plain text."
        )
    return f"{name} cannot be read as {_LABELS[form]}; it may be damaged or in another format."


def _serve() -> None:
    with suppress(ImportError, ValueError):  # Windows has neither call, and macOS no such limit.
        import resource

        os.nice(5)  # Respondents come first.
        resource.setrlimit(resource.RLIMIT_DATA, (limits.READING_BYTES, limits.READING_BYTES))
    while request := sys.stdin.buffer.readline():
        form, size, name, charset, seconds = json.loads(request)
        data = sys.stdin.buffer.read(size)
        # This watchdog ends the process even in the middle of a parser's C code.
        faulthandler.dump_traceback_later(seconds, exit=True)
        answer = json.dumps(_answer(form, data, name, charset), default=str)
        faulthandler.cancel_dump_traceback_later()
        print(answer, flush=True)


def _answer(form: str, data: bytes, name: str, charset: str) -> dict[str, Any]:
    try:
        found = import_module(f"items.sources.formats.{form}").parse(data, name, charset)
        check_length(len(found.text), name)
    except InputError as error:
        return {"refusal": str(error)}
    except MemoryError:
        most = f"{limits.READING_BYTES // MB:,} MB"
        return {"refusal": f"{name} takes more than the limit of {most} of memory to read."}
    return asdict(found)


if __name__ == "__main__":
    _serve()
