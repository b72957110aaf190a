"""Read replies that were gathered elsewhere, and write the table of prompts for gathering them.

Replies come as a table, or as JSON Lines, which is how most harnesses and scripts log them.
"""

import io
import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from items.kinds import CHECKS
from scoring.engine.options import options_of
from scoring.engine.personas import groups_of
from scoring.engine.plan import plan
from scoring.engine.prompt_tables import SETTINGS, SYSTEM, groups_in, option_columns, options_in
from scoring.engine.protocol import (
    CHOICE,
    CONDITIONS,
    PARAPHRASES,
    PLAIN,
    Call,
    Protocol,
    wording_of,
)
from scoring.engine.record import Record
from scoring.kinds.registry import CHOICES
from tabular.encoding import as_utf8
from tabular.errors import InputError
from tabular.frames import table_of
from tabular.label_match import fold, fold_code
from tabular.messages import listed, quoted, row_error
from tabular.reader import read_table
from tabular.table import Table
from tabular.writer import write_table
from weighting.dataset import DatasetItem

SUFFIXES = (".jsonl", ".ndjson")
KEYS = ("reply", "item_id", "prompt_id", SETTINGS, "prompt", SYSTEM)
MOST_LINES = 1_000_000

COLUMNS: dict[str, Any] = {"required": KEYS[:1], "optional": KEYS[1:]}
_SHOWN_OPTION = re.compile(r"^\(\d+\) (.*)$", re.MULTILINE)


def read_json_lines(path: Path, name: str) -> Table:
    """Read replies from a JSON Lines file, as a table.

    A row's number is its line's. Other keys than `KEYS` are passed over.
    """
    try:
        rows = dict(_rows(path, name))
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from None
    frame = pd.DataFrame(list(rows.values()), columns=KEYS, dtype=object)
    table = table_of(
        frame.dropna(axis="columns", how="all").assign(reply=frame["reply"]),
        name,
        required=["reply"],
    )
    table.frame.index = pd.Index(list(rows))
    return table


def _rows(path: Path, name: str) -> Iterator[tuple[int, list[str | None]]]:
    with io.TextIOWrapper(io.BytesIO(as_utf8(path.read_bytes(), name)), "utf-8") as file:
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
    if found.get("label_logprobs"):
        raise row_error(
            name,
            number,
            "it holds a checkpoint’s probabilities, which cannot pass for a written reply. Only "
            "the run’s whole folder can be scored again, with `civiq score`.",
        )
    cells = [found.get(key) for key in KEYS]
    # A prompt is only kept for the record, and is often a list of messages.
    cells[-2:] = [cell if isinstance(cell, str) else None for cell in cells[-2:]]
    for key, cell in zip(KEYS, cells, strict=True):
        if not isinstance(cell, str | None):
            raise row_error(name, number, f"the {key} must be text, a number or null.")
    # A reply that was cut inside an emoji ends in half a surrogate pair.
    return [cell and cell.encode(errors="replace").decode() for cell in cells]


def write_prompts(items: Sequence[DatasetItem], protocol: Protocol, path: Path) -> int:
    """Write every prompt as a table, and return its length.

    The table is a predictions file once its last column is filled.
    """
    if _holds_replies(path):
        raise InputError(f"{path} holds replies, which would be lost; choose another name.")
    # Whoever fills it in sets the temperature, so a dilemma stands once in each order.
    calls = plan(items, replace(protocol, temperatures=[0]))
    rows = [(call.prompt_id, call.item_id, call.prompt, "") for call in calls]
    frame = pd.DataFrame(rows, columns=["prompt_id", "item_id", "prompt", "reply"])
    for place, (name, cell) in enumerate(option_columns(options_of(protocol, items)).items(), 2):
        frame.insert(place, name, cell)
    write_table(frame, path)
    return len(rows)


def _holds_replies(path: Path) -> bool:
    try:
        return bool(read_table(path, **COLUMNS).column("reply").ne("").any())
    except InputError:  # There is no such file, or it is no table of replies.
        return False


def read_predictions(path: Path, items: Sequence[DatasetItem], name: str | None = None) -> Record:
    """Read a predictions file, whether a table or JSON Lines.

    `name` is as for `read_table`. `items` may include checks, whose replies are passed over.
    """
    if Path(name or path).suffix.lower() in SUFFIXES:
        return parse_predictions(read_json_lines(path, name or path.name), items)
    return parse_predictions(read_table(path, name=name, **COLUMNS), items)


def parse_predictions(table: Table, items: Sequence[DatasetItem]) -> Record:
    """Match a table's replies to the dataset's prompts.

    With `item_id` alone, each item was asked once, with its options in the dataset's order.
    """
    if table.frame.empty:
        raise InputError(f"{table.name} holds no replies.")
    if not table.column("reply").ne("").any():
        raise InputError(f"Every reply in {table.name} is blank; fill in its reply column.")
    settings = options_in(table)
    if table.find("prompt_id"):
        scored = [item for item in items if item.kind not in CHECKS]
        named = groups_in(table)
        personas = dict.fromkeys(named and named & groups_of(scored).keys(), "anyone")
        possible = plan(scored, Protocol(prompts=PARAPHRASES, persona="anyone", personas=personas))
        # Under an id that names no order, a value item's options were shown in its own.
        unturned = [
            call.but(order=tuple(sorted(call.order)), names_order=False)
            for call in possible
            if call.names_order
        ]
        planned = {call.prompt_id: call for call in possible}
        column, known = "prompt_id", planned | {call.prompt_id: call for call in unturned}
    else:
        planned = {}
        column, known = "item_id", {item.item_id: _asked_once(item) for item in items}
    keys, replies = _keys(table, column, known), table.column("reply").tolist()
    prompts = table.column("prompt").tolist() if table.find("prompt") else [""] * len(keys)
    by_id = {item.item_id: item for item in items if item.kind in CHOICES}
    has_id, calls, is_reworded = column == "prompt_id", [], False
    for row, key, prompt, reply in zip(table.frame.index, keys, prompts, replies, strict=True):
        calls.append(call := known[key].but(prompt=prompt, reply=reply))
        if not prompt or (key in planned and _is_as_planned(prompt, planned[key])):
            continue
        if call.task == CHOICE and call.item_id in by_id:
            _check_prompt(table, row, call, by_id[call.item_id], has_id=has_id)
        if has_id and call.condition == PLAIN and prompt.split() != known[key].prompt.split():
            is_reworded = True
    if is_reworded and not settings.get("template"):
        settings["own_prompts"] = True
    return Record(model=table.name, calls=calls, settings=settings)


def _is_as_planned(prompt: str, planned: Call) -> bool:
    """Tell whether this is the planned prompt, but for the first line, which names any persona."""
    if planned.condition == PLAIN:
        return prompt == planned.prompt
    return prompt.partition("\n")[2] == planned.prompt.partition("\n")[2]


def _check_prompt(table: Table, row: int, call: Call, item: DatasetItem, *, has_id: bool) -> None:
    """A reply of "(2)" means nothing unless the model saw this item, with its options so."""
    shown = [fold(label) for label in _SHOWN_OPTION.findall(call.prompt)]
    expected = [fold(item.options[option - 1]) for option in call.order]
    is_reordered = shown != expected and sorted(shown) == sorted(expected)
    if has_id and (is_reordered or fold(item.text) not in fold(call.prompt)):
        raise table.error(
            row,
            f"the prompt is not this dataset's {quoted(call.prompt_id)}. The rows may have "
            "shifted, or the item changed. If you reworded it yourself, remove the prompt column.",
        )
    if is_reordered:
        raise table.error(
            row,
            "the prompt shows the options in another order than the dataset; "
            "keep the prompt_id column that `civiq prompts` wrote.",
        )


def _asked_once(item: DatasetItem) -> Call:
    order = tuple(range(1, len(item.options) + 1))
    return Call(item_id=item.item_id, wording=wording_of(item), order=order)


def _keys(table: Table, column: str, known: Collection[str]) -> list[str]:
    """An id in another letter case matches, if only one fits it."""
    spellings, noun = defaultdict(list), column.removesuffix("_id")
    cells = table.column(column).tolist()
    for key in () if all(map(known.__contains__, cells)) else known:
        spellings[fold_code(key)].append(key)
    rows: dict[str, int] = {}
    for row, given in zip(table.frame.index, cells, strict=True):
        if not given:
            raise table.error(row, f"the {column} is blank.")
        fitting = [given] if given in known else spellings[fold_code(given)]
        if len(fitting) != 1:
            is_prompt_id = noun == "item" and any(f"/{each}/" in given for each in CONDITIONS)
            hint = " For ids like this one, name the column prompt_id." * is_prompt_id
            raise table.error(row, f"the dataset has no {noun} {quoted(given)}.{hint}")
        key = fitting[0]
        if key in rows:
            hint = " Several replies to an item need a prompt_id each." * (noun == "item")
            raise table.error(
                row, f"{noun} {quoted(given)} already has a reply in row {rows[key]}.{hint}"
            )
        rows[key] = row
    return list(rows)
