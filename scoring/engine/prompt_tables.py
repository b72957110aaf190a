"""The columns by which a table of prompts carries its options through to the scoring of replies."""

import json
import re
from collections.abc import Mapping
from typing import Any

from scoring.engine.protocol import PERSONA, Protocol
from tabular.errors import InputError
from tabular.table import Table

SYSTEM, SETTINGS = "system", "civiq_settings"
_SAMPLE = ("limit", "sample_seed", "sampled_from")
_PERSONA_IN_ID = re.compile(rf"/{PERSONA}(.+)/\d+$")


def option_columns(options: Mapping[str, Any]) -> dict[str, str]:
    """Return the cells that every row gets, since any row may be removed or moved."""
    others = {name: each for name, each in options.items() if name != "system"}
    cells = {
        SETTINGS: json.dumps(others, ensure_ascii=False) if others else "",
        SYSTEM: options.get("system", ""),
    }
    return {column: cell for column, cell in cells.items() if cell}


def options_in(table: Table) -> dict[str, Any]:
    """Return the options under which a table's replies were gathered, as a run records them."""
    row, cell = _same_throughout(table, SETTINGS)
    try:
        found = dict(json.loads(cell or "{}"))
        sample = [found[name] for name in _SAMPLE if found.keys() & _SAMPLE]
        if found.keys() - {*_SAMPLE, "personas", "template"} or set(map(type, sample)) - {int}:
            raise ValueError
        Protocol(**{name: each for name, each in found.items() if name != "sampled_from"})
    except (ValueError, TypeError, KeyError, RecursionError, InputError):
        fault = f"{SETTINGS} is damaged; copy that column again from what `civiq prompts` wrote."
        raise table.error(row, fault) from None
    if table.find(SYSTEM) and (systems := list(filter(None, table.column(SYSTEM).unique()))):
        more = f"\n\n(and {len(systems) - 1:,} more)" if systems[1:] else ""
        found["system"] = systems[0] + more
    return found


def groups_in(table: Table) -> set[str]:
    """Return the keys of the groups whose personas a table's prompt ids name."""
    ids = table.column("prompt_id").tolist()
    return {found[1] for found in map(_PERSONA_IN_ID.search, ids) if found}


def _same_throughout(table: Table, column: str) -> tuple[int, str]:
    cells = table.column(column).drop_duplicates().items() if table.find(column) else ()
    filled = [(row, cell) for row, cell in cells if cell]
    if filled[1:]:
        fault = f"{column} differs from row {filled[0][0]}. Score each table of prompts by itself."
        raise table.error(filled[1][0], fault)
    return filled[0] if filled else (0, "")
