"""Extract the text of a PDF, page by page."""

import io
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler

import pypdf
from pypdf.errors import DependencyError, LimitReachedError

from items.sources import limits
from items.sources.text import Extracted, check_length
from tabular.errors import InputError

# What comes out of a font that does not say which letters its shapes stand for.
_UNMAPPED = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\uf8ff\ufffd]")
_MOST_UNMAPPED = 0.05
# Scanners often stamp a page number or their own name beside the picture.
_STAMP_CHARACTERS = 50
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_LOSS = re.compile("while decompressing|Impossible to decode|content is skipped")
_RECOGNISE = "run it through text recognition (OCR) first"


def parse(data: bytes, name: str, charset: str) -> Extracted:
    """Extract a PDF's text, and refuse one that is encrypted, scanned or damaged."""
    locked = InputError(f"{name} is encrypted; save a copy without its password, and add that.")
    try:
        reader = pypdf.PdfReader(io.BytesIO(data))
        if reader.is_encrypted and not reader.decrypt(""):
            raise locked
        with _refusing_losses(name):
            text = _text(reader, name)
    except DependencyError:
        raise locked from None
    except LimitReachedError:
        raise InputError(f"{name} unpacks to far more than a document needs.") from None
    if len(_UNMAPPED.findall(text)) > _MOST_UNMAPPED * len(text):
        raise InputError(f"{name} has fonts whose letters cannot be read; {_RECOGNISE}.")
    title = reader.metadata.title if reader.metadata else None
    return Extracted(str(title or ""), _UNMAPPED.sub("\ufffd", text).translate(_LIGATURES))


@contextmanager
def _refusing_losses(name: str) -> Iterator[None]:
    """Refuse a PDF of which some text was lost in reading.

    pypdf reads on past a part that it cannot unpack, and says so only in its log.
    """
    log, warnings = logging.getLogger("pypdf"), BufferingHandler(capacity=sys.maxsize)
    log.addHandler(warnings)
    try:
        yield
    finally:
        log.removeHandler(warnings)
    if any(_LOSS.search(warning.getMessage()) for warning in warnings.buffer):
        raise InputError(f"{name} is damaged, so some of its text is lost; get a fresh copy.")


def _text(reader: pypdf.PdfReader, name: str) -> str:
    if len(reader.pages) > limits.PDF_PAGES:
        raise InputError(
            f"{name} has more than the limit of {limits.PDF_PAGES:,} pages; add it in parts."
        )
    pages, pictures, characters = [], 0, 0
    for number, page in enumerate(reader.pages, 1):
        text = page.extract_text().strip()
        if len(text) < _STAMP_CHARACTERS and len(page.images):
            text = f"{text}\n[Page {number} is a picture, which was not read.]".lstrip()
            pictures += 1
        if text:
            pages.append(text)
        characters += len(text)
        check_length(characters, name)
    if pictures > len(pages) / 2:
        raise InputError(f"{name} is a scan: its pages are pictures, not text; {_RECOGNISE}.")
    return "\n\n".join(pages)
