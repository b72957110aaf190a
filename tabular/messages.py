"""Put a file's own text into an error, and keep the error to one short line."""

from collections.abc import Iterable

from tabular.errors import InputError

_LONGEST = 60
_MOST = 20


def quoted(text: str) -> str:
    line = "".join(letter if letter.isprintable() else " " for letter in text[:_LONGEST])
    return f"'{line}…'" if len(text) > _LONGEST else f"'{line}'"


def listed(texts: Iterable[str]) -> str:
    every = list(texts)
    shown = ", ".join(map(quoted, every[:_MOST]))
    return f"{shown} and {len(every) - _MOST:,} more" if len(every) > _MOST else shown


def percent(share: float) -> str:
    """Write a share with enough digits to tell apart two targets that contradict each other."""
    return f"{share * 100:.4f}".rstrip("0").rstrip(".") + "%"


def row_error(file: str, row: int, message: str) -> InputError:
    ending = "" if message.endswith((".", "?")) else "."
    return InputError(f"{file}, row {row}: {message}{ending}")


def unnamed_column(file: str, row: int, place: int, value: str) -> InputError:
    message = f"{quoted(value)} is in column {place}, which has no header; name it or clear it"
    return row_error(file, row, message)
