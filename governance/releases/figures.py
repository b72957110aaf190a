"""A run's figures as a release may show them: rounded, banded, hidden or kept from before."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from governance.releases.disclosure import EVERYONE, Cell, Cells, Earlier, Key, band, disclose
from weighting.dataset import DatasetItem
from weighting.runs.membership import Membership
from weighting.subgroups import Grouping

# The sample as a whole goes through the same rules, as an item that everyone answered.
SAMPLE = "sample"
MEMORY = "memory.json"


@dataclass(frozen=True)
class Past:
    """An earlier release: its run's people, and `cells` by the key of each of the run's items.

    An item's cells are None where the release only repeated those of one before it.
    """

    people: Membership
    cells: dict[str, Cells | None]


@dataclass(frozen=True)
class Disclosed:
    cells: dict[str, Cells]
    are_present: dict[str, bool]

    def remember(self, folder: Path) -> None:
        """Keep what later releases must know. This file is never served."""
        stored = {
            name: [[*key, cell.n, cell.figures] for key, cell in cells.items()]
            if self.are_present[name]
            else None
            for name, cells in self.cells.items()
        }
        (folder / MEMORY).write_text(json.dumps(stored))


def recall(folder: Path, people: Membership) -> Past:
    stored = json.loads((folder / MEMORY).read_bytes())
    cells = {
        name: rows and {(variable, level): Cell(n, figures) for variable, level, n, figures in rows}
        for name, rows in stored.items()
    }
    return Past(people, cells)


def key_of(item: DatasetItem) -> str:
    """A reworded item is another item, with other answers."""
    wording = json.dumps([item.item_id, item.text, item.options, item.details], sort_keys=True)
    return hashlib.sha256(wording.encode()).hexdigest()[:32]


def item_cells(item: DatasetItem, version: int) -> Cells:
    def figures(shares: Sequence[float], n: int, effective_n: float) -> dict[str, Any]:
        return {
            "shares": [round(share, 2) for share in shares],
            "n": band(n),
            "effective_n": float(band(effective_n) or max(effective_n // 5 * 5, 1)),
            "figures_from": version,
        }

    if item.shares is None or item.se is None or item.effective_n is None:
        return {EVERYONE: Cell(item.n, None)}
    errors = {"se": [round(error, 2) for error in item.se]}
    return {
        EVERYONE: Cell(item.n, figures(item.shares, item.n, item.effective_n) | errors),
        **{
            (cell["variable"], cell["level"]): Cell(
                cell["n"], figures(cell["shares"], cell["n"], cell["effective_n"])
            )
            for cell in item.subgroups
        },
    }


def disclose_all(now: dict[str, Cells], people: Membership, history: Sequence[Past]) -> Disclosed:
    """`now` has the run's items in their order, and then the sample."""
    commons = [_common(list(now), people, past) for past in history]
    found = {
        name: disclose(
            cells,
            [
                Earlier(before, common[name])
                for past, common in zip(history, commons, strict=True)
                if (before := past.cells.get(name))
            ],
        )
        for name, cells in now.items()
    }
    return Disclosed(
        {name: cells for name, (cells, _) in found.items()},
        {name: is_present for name, (_, is_present) in found.items()},
    )


def _common(names: list[str], people: Membership, past: Past) -> dict[str, dict[Key, int]]:
    """For each cell, how many of its people were behind that item in the earlier release too."""
    size = len(people.ids)
    row_now = pd.Index(people.ids).get_indexer(past.people.ids)
    row, item = row_now[past.people.row], pd.Index(names).get_indexer(list(past.cells))
    item = item[past.people.item]
    before = (item * size + row)[(row >= 0) & (item >= 0)]
    both = np.isin(people.item * size + people.row, before)
    stayed = row_now[row_now >= 0]
    return _count(names, people.item[both], people.row[both], people.subgroups) | _count(
        [SAMPLE], np.zeros_like(stayed), stayed, people.margins
    )


def _count(
    names: list[str], item: np.ndarray, row: np.ndarray, groupings: Sequence[Grouping]
) -> dict[str, dict[Key, int]]:
    counts: dict[str, dict[Key, int]] = defaultdict(dict)
    cells = {EVERYONE: item} | {
        (grouping.variable, level): item[codes == code]
        for grouping in groupings
        for codes in [grouping.codes[row]]
        for code, level in enumerate(grouping.levels)
    }
    for key, items in cells.items():
        for name, count in zip(names, np.bincount(items, None, len(names)).tolist(), strict=True):
            counts[name][key] = count
    return counts
