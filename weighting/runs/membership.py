"""Record who is behind each of a run's figures, so that two runs' people can be compared.

It holds no answer. Once a person's line has left `people.csv`, nothing says whose row it was.
"""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tabular.reader import read_table
from tabular.writer import write_table
from weighting import result_tables
from weighting.calibration.kornat import sampling_adjustment
from weighting.calibration.margins import BLANK
from weighting.estimation.subgroups import Grouping
from weighting.result import Weighing

# The variable under which waves are recorded. No stratum or named group can have a colon.
WAVE = "wave:"


@dataclass(frozen=True)
class Membership:
    """Hold who is behind a run's figures.

    `ids` has an entry for each row, which is empty for someone who withdrew.

    So has `weights`, in which they have NaN. `row` and `item` have one for each answer. `levels`
    are the rows of `result_tables.margins`. `waves` has one grouping in a run by wave.
    """

    ids: np.ndarray
    weights: np.ndarray
    row: np.ndarray
    item: np.ndarray
    subgroups: list[Grouping]
    margins: list[Grouping]
    levels: list[dict[str, Any]]
    method: str
    waves: list[Grouping] = field(default_factory=list)

    @property
    def is_whole(self) -> bool:
        return bool((self.ids != "").all())

    def answering(self, item: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows of those who answered the item at that place, and their weights in it.

        Those who withdrew are left out.
        """
        rows = self._rows_by_item.get(item, np.zeros(0, int))
        rows = rows[~np.isnan(self.weights[rows])]
        if self.method != "kornat" or not len(rows):
            return rows, self.weights[rows]
        first = self.margins[0]
        kept = {r["level"]: r["kept"] for r in self.levels if r["variable"] == first.variable}
        # KorNAT's N_i / N_ij is counted anew, since a stored one would keep a person's level.
        # A blank has the code −1, so it takes the last entry.
        is_kept = np.array([*(kept[level] for level in first.levels), True])
        cells = first.codes[rows] % len(is_kept)
        adjustment = sampling_adjustment(np.zeros(len(rows), int), cells, is_kept)
        return rows, self.weights[rows] * adjustment

    def outline(self) -> dict[str, Any]:
        """Return what `load` needs of `groups.json`, which is none of its counts."""
        return {
            "people": len(self.ids),
            "levels": [{n: row[n] for n in ("variable", "level", "kept")} for row in self.levels],
            "subgroups": {each.variable: each.levels for each in self.subgroups},
            "margins": {each.variable: each.levels for each in self.margins},
            "waves": {each.variable: each.levels for each in self.waves},
        }

    @cached_property
    def _rows_by_item(self) -> dict[int, np.ndarray]:
        order = self.item.argsort(kind="stable")
        items, starts = np.unique(self.item[order], return_index=True)
        return dict(zip(items.tolist(), np.split(self.row[order], starts[1:]), strict=False))


def save(run: Weighing, folder: Path) -> None:
    assert run.responses
    groupings = {
        "subgroups": [breakdown.grouping for breakdown in run.breakdowns],
        "waves": [Grouping(WAVE, run.waves.levels, run.waves.codes)] if run.waves else [],
        "margins": [
            Grouping(m.variable, named, np.where(m.codes < len(named), m.codes, -1))
            for m in run.margins
            for named in [[level for level in m.levels if level != BLANK]]
        ],
    }
    people = result_tables.weights(run)[["respondent_id"]].assign(row=np.arange(len(run.weights)))
    for role, each in groupings.items():
        people = people.assign(**{f"{role} {n}": one.codes for n, one in enumerate(each)})
    write_table(people, folder / "people.csv")
    answers = run.responses.answers
    row, item = (
        places.astype(np.min_scalar_type(places.max()))
        for places in (answers.respondent, answers.item)
    )
    np.savez(folder / "asked.npz", row=row, item=item)
    about = {
        "people": len(people),
        "levels": result_tables.margins(run).to_dict("records"),
        **{role: {g.variable: g.levels for g in each} for role, each in groupings.items()},
    }
    (folder / "groups.json").write_text(json.dumps(about))


def load(folder: Path, method: str) -> Membership:
    """Read the people of a run, which was weighed by the method of that name."""
    about = json.loads((folder / "groups.json").read_bytes())
    people = read_table(folder / "people.csv", required=("respondent_id", "row")).frame
    people = people.set_index(people["row"].astype(int)).reindex(pd.RangeIndex(about["people"]))

    def groupings(role: str) -> list[Grouping]:
        return [
            Grouping(variable, levels, people[f"{role} {n}"].fillna("-1").astype(int).to_numpy())
            for n, (variable, levels) in enumerate(about.get(role, {}).items())
        ]

    ids = people["respondent_id"].fillna("").to_numpy()
    with np.load(folder / "asked.npz") as asked:
        return Membership(
            ids=ids,
            weights=weights_in(folder).reindex(ids).to_numpy(),
            row=asked["row"].astype(int),
            item=asked["item"].astype(int),
            subgroups=groupings("subgroups"),
            margins=groupings("margins"),
            levels=about["levels"],
            method=method,
            waves=groupings("waves"),
        )


def weights_in(folder: Path) -> pd.Series:
    """Read a run's weights by respondent's id, for those who have not withdrawn."""
    table = read_table(folder / "weights.csv", required=("respondent_id", "weight"))
    return pd.Series(table.numbers("weight"), table.column("respondent_id").to_numpy())
