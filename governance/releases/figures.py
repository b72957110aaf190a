"""Turn a run's figures into those that a release may show: rounded, banded, hidden or repeated."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd

from governance.releases import waves
from governance.releases.disclosure import (
    EVERYONE,
    Cell,
    Cells,
    Earlier,
    Figures,
    Key,
    Present,
    band,
    disclose,
)
from governance.releases.modelled.figures import Modelled
from items.scale_details import declarations
from tabular.smallest_cell import SMALLEST_CELL
from weighting.dataset import DatasetItem
from weighting.estimation.subgroups import Grouping
from weighting.runs.membership import WAVE, Membership

# The card's figures pass the same rules, as two items that everyone answered with equal weight.
# The first counts the sample, and the second describes its weights.
SAMPLE, WEIGHTS = "sample", "weights"


@dataclass(frozen=True)
class Shown:
    """Hold what a release showed of one item. `place` is the item's among those of the run."""

    item_id: str
    place: int | None
    cells: Cells

    @classmethod
    def restored(cls, stored: Mapping[str, Any]) -> "Shown":
        """Rebuild it from what `stored` returned."""
        cells = {(variable, level): Cell(*rest) for variable, level, *rest in stored["cells"]}
        return cls(stored["item_id"], stored["place"], cells)

    def stored(self) -> dict[str, Any]:
        """Return it as plain data, for the ledger's record."""
        cells = [[*key, *vars(cell).values()] for key, cell in self.cells.items()]
        return vars(self) | {"cells": cells}


@dataclass(frozen=True)
class Basis:
    """Hold a release's people, and a digest of the method and targets that weighed them.

    `withheld` names the run's groups that may not be released.
    """

    people: Membership
    weighting: str
    withheld: Sequence[str] = ()

    @cached_property
    def subgroups(self) -> list[Grouping]:
        return [each for each in self.people.subgroups if each.variable not in self.withheld]

    @cached_property
    def pooled(self) -> Membership:
        """Return the people with their margins taken over all waves."""
        return waves.pooled(self.people)

    @property
    def wave_names(self) -> list[str]:
        return [name for each in self.people.waves for name in each.levels]

    def behind(self, place: int | None) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows of those who answered an item, and their weights in it."""
        if place is None:
            rows = np.flatnonzero(self.people.ids != "")
            return rows, np.ones(len(rows))
        return self.people.answering(place)

    def members(self, place: int | None, rows: np.ndarray) -> dict[Key, np.ndarray]:
        """Mark which of the rows are in each cell. A row of −1 is in none.

        Waves come first, so that within a release no subgroup displaces one.
        """
        cells, is_in = self._margin_cells if place is None else self._item_cells
        return dict(zip(cells, np.ascontiguousarray(is_in[rows].T), strict=True))

    @cached_property
    def _margin_cells(self) -> tuple[list[Key], np.ndarray]:
        return self._cells(self.pooled.margins)

    @cached_property
    def _item_cells(self) -> tuple[list[Key], np.ndarray]:
        return self._cells([*self.people.waves, *self.subgroups])

    def _cells(self, groupings: Sequence[Grouping]) -> tuple[list[Key], np.ndarray]:
        """Return the cells, and people × cells of who is in each, with a last row for nobody."""
        cells = {EVERYONE: np.ones(len(self.people.ids), bool)} | {
            (grouping.variable, level): grouping.codes == code
            for grouping in groupings
            for code, level in enumerate(grouping.levels)
        }
        return list(cells), np.pad(np.column_stack(list(cells.values())), ((0, 1), (0, 0)))


@dataclass(frozen=True)
class Past:
    """Hold an earlier release. `items` has what it showed, by `key_of`.

    `modelled` has the modelled figures that it worked out, and `fit` what is known of their model.
    """

    version: int
    basis: Basis
    items: dict[str, Shown]
    modelled: dict[str, Modelled] = field(default_factory=dict)
    fit: dict[str, Any] | None = None

    @cached_property
    def keys(self) -> dict[str, str]:
        return {shown.item_id: key for key, shown in self.items.items() if shown.item_id}


@dataclass(frozen=True)
class Comparison:
    """Compare a run with the earlier releases. `imported` marks its people who came in a file.

    `smallest` is the fewest answers in a subgroup's cell of an item.
    """

    basis: Basis
    imported: np.ndarray
    history: Sequence[Past]
    smallest: int = SMALLEST_CELL

    def of_item(self, item: DatasetItem, place: int, version: int) -> Shown:
        """Choose the cells to show of the item at `place` in the run."""
        return self.of(key_of(item), item_figures(item, version), place, item.item_id)

    def of(
        self, key: str, figures: Mapping[Key, Figures], place: int | None = None, item_id: str = ""
    ) -> Shown:
        """Choose the cells to show. Without a `place`, the figures are of the whole sample."""
        rows, weights = self.basis.behind(place)
        members, turn = self.basis.members(place, rows), crc32(item_id.encode())
        smallest = SMALLEST_CELL if place is None else self.smallest
        now = Present(weights, members, figures, turn, smallest, is_head_count=place is None)
        return Shown(item_id, place, disclose(now, self.earlier(key, place, item_id)))

    def weights_of(self, shown: Shown) -> np.ndarray:
        """Return a row for each cell that is shown, with each present person's weight in it."""
        rows, weights = self.basis.behind(shown.place)
        members = self.basis.members(shown.place, rows)
        return weights * np.array([members[key] for key in shown.cells if key in members])

    def earlier(self, key: str, place: int | None, item_id: str) -> list[Earlier]:
        """Return an item as each earlier release showed it, in terms of its present people."""
        rows, _ = self.basis.behind(place)
        return [
            earlier
            for past, rows_then in zip(self.history, self._rows_then, strict=True)
            if (earlier := self._earlier(past, key, item_id, rows, rows_then[rows]))
        ]

    @cached_property
    def _rows_then(self) -> list[np.ndarray]:
        """Return for each earlier release the row that each present person had in it, or −1."""
        found = []
        for past in self.history:
            ids = past.basis.people.ids
            rows = pd.Series(np.arange(len(ids)), ids)[ids != ""]
            found.append(rows.reindex(self.basis.people.ids, fill_value=-1).to_numpy())
        return found

    def _earlier(
        self, past: Past, key: str, item_id: str, rows: np.ndarray, rows_then: np.ndarray
    ) -> Earlier | None:
        is_alike = key == SAMPLE or past.basis.weighting == self.basis.weighting
        shown = past.items.get(past.keys.get(item_id, key))
        if not shown or (key == WEIGHTS and not is_alike):
            return None
        is_reworded = key not in past.items
        # People answer a new wording anew, but a file's old answers can be imported under it.
        newcomers = self.imported[rows] | (not is_reworded)
        if is_reworded and not newcomers.any():
            return None
        answered, theirs = past.basis.behind(shown.place)
        weights = np.full(len(past.basis.people.ids) + 1, np.nan)
        weights[answered] = theirs
        weights = weights[rows_then]
        stayed = ~np.isnan(weights)
        return Earlier(
            past.version,
            shown.cells,
            np.nan_to_num(weights),
            past.basis.members(shown.place, np.where(stayed, rows_then, -1)),
            newcomers & ~stayed,
            is_alike,
            is_reworded,
        )


def key_of(item: DatasetItem) -> str:
    """Return a digest of the item's wording, since a reworded item has other answers.

    Declaring its scale is no rewording: the same people's answers may stand behind both.
    """
    declared = declarations(item.details)
    details = {name: said for name, said in item.details.items() if name not in declared}
    wording = json.dumps([item.item_id, item.text, item.options, details], sort_keys=True)
    return hashlib.sha256(wording.encode()).hexdigest()[:32]


def item_figures(item: DatasetItem, version: int) -> dict[Key, Figures]:
    """Return an item's figures by cell, with shares rounded and counts banded."""

    def figures(shares: Sequence[float], n: int, effective_n: float) -> Figures:
        return {
            "shares": [round(share, 2) for share in shares],
            "n": band(n),
            "effective_n": float(band(effective_n) or max(effective_n // 5 * 5, 1)),
            "figures_from": version,
        }

    if item.shares is None or item.se is None or item.effective_n is None:
        return {}
    errors = {"se": [round(error, 2) for error in item.se]}
    return {
        EVERYONE: figures(item.shares, item.n, item.effective_n) | errors,
        **{
            (cell["variable"], cell["level"]): figures(
                cell["shares"], cell["n"], cell["effective_n"]
            )
            for cell in item.subgroups
        },
        **{
            (WAVE, wave["wave"]): figures(wave["shares"], wave["n"], wave["effective_n"])
            | waves.rounded_means(wave)
            for wave in item.waves
        },
    }
