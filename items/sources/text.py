"""Tidy what every source comes down to, whatever its format: plain text and a few facts."""

import re
from dataclasses import dataclass
from datetime import date

from items.sources import limits
from tabular.encoding import as_utf8
from tabular.errors import InputError

_LINE_BREAK = re.compile(r"\r\n|[\r\v\f]")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_DOS_ENDING = "\x1a"
_OPENING_LETTERS = 80


@dataclass(frozen=True)
class Extracted:
    title: str
    text: str
    outlet: str = ""
    published_on: date | None = None


def decode(data: bytes, name: str, charset: str = "") -> str:
    """Decode a text as a table is decoded, unless it came with the name of its encoding."""
    if charset:
        try:
            data = data.decode(charset).encode()
        except LookupError:
            raise InputError(f"{name} is in an unknown encoding; save it as UTF-8 text.") from None
        except UnicodeError as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(
                f"{name} cannot be read: it is not {charset} text, as it claims "
                f"(see line {line}); save it as UTF-8."
            ) from None
    return as_utf8(data, name).decode()


def tidy(text: str, name: str) -> str:
    """Return the text with one kind of line break and of space, if it is fit to be a source."""
    text = _LINE_BREAK.sub("\n", text).replace("\xa0", " ").rstrip(_DOS_ENDING).strip()
    if not text:
        raise InputError(f"{name} holds no text.")
    if _CONTROL.search(text):
        raise InputError(f"{name} holds binary data, not text; save it as plain text.")
    check_length(len(text), name)
    return text


def check_length(characters: int, name: str) -> None:
    if characters > limits.CHARACTERS:
        raise InputError(
            f"{name} has more than the limit of {limits.CHARACTERS:,} characters; add it in parts."
        )


def one_line(text: str, most: int) -> str:
    """Return a text as one line, cut at a word to at most `most` characters."""
    line = " ".join(_CONTROL.sub(" ", text).split())
    return line if len(line) <= most else line[: most - 1].rsplit(" ", 1)[0] + "…"


def opening_of(text: str) -> str:
    """Return a title for a text that has none."""
    return one_line(text.partition("\n")[0].lstrip("# "), _OPENING_LETTERS)
