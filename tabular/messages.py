"""Build the messages about a file, which quote its text briefly and may name a command's flags."""

from collections.abc import Iterable

from tabular.errors import InputError

_LONGEST = 60
_MOST = 20


class Message(str):
    """Hold a message as a command prints it, and in `on_page` as a page shows it, without flags."""

    on_page: str


def message(*parts: str) -> str:
    """Join plain text, flags and commands. Joined in any other way, they lose their page's form."""
    return _worded("".join(parts), "".join(map(on_page, parts)))


def flag(name: str) -> Message:
    """Name the flag with which to follow a piece of advice. A page leaves it out."""
    return _worded(f" ({name})", "")


def command(words: str) -> Message:
    """Name a command, which is put in backticks on a terminal only."""
    return _worded(f"`{words}`", words)


def on_page(text: str) -> str:
    """Return a message, or any other text, as a page shows it."""
    return text.on_page if isinstance(text, Message) else text


def _worded(printed: str, shown: str) -> Message:
    made = Message(printed)
    made.on_page = shown
    return made


def quoted(text: str) -> str:
    """Put a file's text in quotes, shortened and on one line."""
    line = "".join(letter if letter.isprintable() else " " for letter in text[:_LONGEST])
    return f"'{line}…'" if len(text) > _LONGEST else f"'{line}'"


def listed(texts: Iterable[str]) -> str:
    """Quote the first of some texts, and count the rest."""
    every = list(texts)
    shown = ", ".join(map(quoted, every[:_MOST]))
    return f"{shown} and {len(every) - _MOST:,} more" if len(every) > _MOST else shown


def percent(share: float) -> str:
    """Write a share with enough digits to tell apart two targets that contradict each other."""
    return f"{share * 100:.4f}".rstrip("0").rstrip(".") + "%"


def row_error(file: str, row: int, fault: str) -> InputError:
    """Return the error for a fault in one row of a file, as a whole sentence."""
    ending = "" if fault.endswith((".", "?")) else "."
    return InputError(message(f"{file}, row {row}: ", fault, ending))


def unnamed_column(file: str, row: int, place: int, value: str) -> InputError:
    """Return the error for a value in a column that has no header."""
    fault = f"{quoted(value)} is in column {place}, which has no header; name it or clear it"
    return row_error(file, row, fault)
