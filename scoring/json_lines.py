"""Replies as JSON Lines, which is how most harnesses and scripts log them."""

import json
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from tabular.errors import InputError
from tabular.frames import table_of
from tabular.messages import listed, row_error
from tabular.table import Table

SUFFIXES = (".jsonl", ".ndjson")
KEYS = ("reply", "item_id", "prompt_id", "prompt")
MOST_LINES = 1_000_000


def read_json_lines(path: Path, name: str) -> Table:
    """A row's number is its line's. Other keys than `KEYS` are passed over."""
    try:
        rows = dict(_rows(path, name))
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text; save it so.") from None
    frame = pd.DataFrame(list(rows.values()), columns=KEYS, dtype=object)
    table = table_of(
        frame.dropna(axis="columns", how="all").assign(reply=frame["reply"]),
        name,
        required=["reply"],
    )
    table.frame.index = pd.Index(list(rows))
    return table


def _rows(path: Path, name: str) -> Iterator[tuple[int, list[str | None]]]:
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            if number > MOST_LINES:
                raise InputError(f"{name} has more than the limit of {MOST_LINES:,} lines.")
            if line.strip():
                yield number, _cells(line, name, number)


def _cells(line: str, name: str, number: int) -> list[str | None]:
    try:
        found = json.loads(line, parse_int=str, parse_float=lambda text: text.removesuffix(".0"))
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict):
        raise row_error(name, number, "each line must be one JSON object.")
    if "reply" not in found:
        raise row_error(name, number, f"it has no key 'reply'; its keys are {listed(list(found))}.")
    cells = [found.get(key) for key in KEYS]
    # A prompt is only kept for the record, and is often a list of messages.
    cells[-1] = cells[-1] if isinstance(cells[-1], str) else None
    for key, cell in zip(KEYS, cells, strict=True):
        if not isinstance(cell, str | None):
            raise row_error(name, number, f"the {key} must be text, a number or null.")
    # A reply that was cut inside an emoji ends in half a surrogate pair.
    return [cell and cell.encode(errors="replace").decode() for cell in cells]
