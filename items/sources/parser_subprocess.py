"""Parse web pages, feeds, PDFs and Word documents apart, within the limits of `limits.py`."""

import atexit
from contextlib import suppress
from importlib import import_module
from typing import Any

from items.sources import limits
from items.sources.text import Extracted, check_length
from tabular import isolation
from tabular.errors import InputError
from tabular.limits import MB

_LABELS = {"html": "a web page", "pdf": "a PDF", "word": "a Word document"}
# Starting a reader costs many times more than parsing a page, so one that did well is used again.
_idle: list[isolation.Process] = []


def parse(form: str, data: bytes, name: str, charset: str) -> Extracted:
    """Return a document's text and facts. `form` names a module in `formats`."""
    document = {"form": form, "data": data, "name": name, "charset": charset}
    found: Extracted = call(f"{__name__}:_parse_here", document, name, _LABELS[form])
    return found


def call(parser: str, document: dict[str, Any], name: str, label: str) -> Any:
    """Return what `module:function` makes of a document. `label` says what that should be."""
    reader = _reader()
    try:
        found = reader.call(parser, document, seconds=limits.READING_SECONDS)
    except MemoryError:
        most = f"{limits.READING_BYTES // MB:,} MB"
        raise InputError(f"{name} takes more than the limit of {most} of memory to read.") from None
    except isolation.TimedOut:
        raise InputError(
            f"{name} takes more than the limit of {limits.READING_SECONDS} seconds to read; "
            "add it in parts, or as plain text."
        ) from None
    except isolation.Died:
        raise InputError(
            f"{name} cannot be read as {label}; it may be damaged or in another format."
        ) from None
    _idle.append(reader)
    return found


@atexit.register
def dismiss_readers() -> None:
    """Free the memory of the readers that are idle."""
    with suppress(IndexError):
        while True:
            _idle.pop().close()


def _reader() -> isolation.Process:
    with suppress(IndexError):
        return _idle.pop()
    return isolation.Process(limits.READING_BYTES)


def _parse_here(form: str, data: bytes, name: str, charset: str) -> Extracted:
    found: Extracted = import_module(f"items.sources.formats.{form}").parse(data, name, charset)
    check_length(len(found.text), name)
    return found
