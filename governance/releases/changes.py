"""What a release changes, for those who decide on it."""

from collections.abc import Collection, Sequence
from typing import Any

from governance.releases.disclosure import EVERYONE
from governance.releases.figures import SAMPLE, Disclosed
from governance.releases.records import WORDING, Record

MOST_LISTED = 100


def describe(
    before: Sequence[Record],
    after: Sequence[Record],
    newly_public: Collection[str],
    disclosed: Disclosed,
    version: int,
) -> dict[str, Any]:
    """`lists` has the first ids of each kind of change; `cells` counts figures by their fate."""
    old, new = ({record["item_id"]: record for record in each} for each in (before, after))
    both = [item_id for item_id in new if item_id in old]
    edited = [
        i
        for i in both
        if any(_plain(old[i][name]) != _plain(new[i][name]) for name in (*WORDING, "details"))
    ]
    lists = {
        "Newly public": list(newly_public),
        "Added": [item_id for item_id in new if item_id not in old],
        "Removed": [item_id for item_id in old if item_id not in new],
        "Edited": edited,
        "With other shares": [i for i in both if old[i]["shares"] != new[i]["shares"]],
        "With new subgroups": [i for i in both if _subgroups(new[i]) - _subgroups(old[i])],
        "With subgroups lost": [i for i in both if _subgroups(old[i]) - _subgroups(new[i])],
    }
    cells = {
        whose: dict.fromkeys(("new", "kept", "hidden"), 0) for whose in ("everyone", "subgroups")
    }
    for name, item in disclosed.cells.items():
        for key, cell in item.items() if name != SAMPLE else ():
            fate = "hidden"
            if cell.figures:
                fate = "new" if cell.figures["figures_from"] == version else "kept"
            cells["everyone" if key == EVERYONE else "subgroups"][fate] += 1
    return {
        "lists": [[name, len(ids), ids[:MOST_LISTED]] for name, ids in lists.items()],
        "cells": cells,
    }


def _subgroups(record: Record) -> set[tuple[str, str]]:
    return {(cell["variable"], cell["level"]) for cell in record["subgroups"]}


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value
