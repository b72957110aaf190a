"""`weighting.weigh`: what `civiq weigh` does, on data frames. docs/python.md describes it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from items.table import COLUMNS, parse_items
from tabular.frames import table_of
from weighting import frames
from weighting.dataset import DatasetItem
from weighting.inputs import Tables
from weighting.method import Options
from weighting.outputs import write_outputs
from weighting.pipeline import weigh_tables
from weighting.weighing import Weighing


class Weighted:
    """What `weigh` found. Each table is None where the run has none."""

    def __init__(self, run: Weighing, ids: pd.Series) -> None:
        self._run = run
        self._ids = (
            ids.iloc[run.respondents.table.frame.index] if run.respondents.exclusions else ids
        )

    def __repr__(self) -> str:
        text = (
            "<Weighted: {method}, {respondents:,} respondents, effective size {effective_n:,.1f}>"
        )
        return text.format(**self.summary)

    @cached_property
    def weights(self) -> pd.DataFrame:
        return self._as_given(frames.weights(self._run))

    @cached_property
    def replicates(self) -> pd.DataFrame | None:
        found = frames.replicates(self._run)
        return None if found is None else self._as_given(found)

    @cached_property
    def margins(self) -> pd.DataFrame:
        return frames.margins(self._run)

    @cached_property
    def distributions(self) -> pd.DataFrame | None:
        return frames.distributions(self._run)

    @cached_property
    def subgroups(self) -> pd.DataFrame | None:
        return frames.subgroups(self._run)

    @cached_property
    def distances(self) -> pd.DataFrame | None:
        return frames.distances(self._run)

    @property
    def summary(self) -> dict[str, Any]:
        return self._run.summary()

    @property
    def warnings(self) -> list[str]:
        return list(self._run.warnings)

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write the files of `civiq weigh`, and return their paths."""
        return [Path(folder, name) for name in write_outputs(self._run, Path(folder))]

    def _as_given(self, frame: pd.DataFrame) -> pd.DataFrame:
        """With the caller's own index and ids, so that it joins to their frame."""
        return frame.assign(respondent_id=self._ids.array).set_axis(self._ids.index)


def weigh(
    respondents: pd.DataFrame,
    targets: pd.DataFrame | Mapping[str, Mapping[Any, float | str]],
    responses: pd.DataFrame | None = None,
    items: pd.DataFrame | None = None,
    *,
    margins: str | Sequence[str] | None = None,
    base_weight: str | None = None,
    method: str = "rake",
    bounds: tuple[float, float] | None = None,
    cluster: str | None = None,
    merge: Sequence[Sequence[Any]] = (),
    merge_under: int = 0,
    by: str | Sequence[str] = (),
    replicates: int = 0,
    seed: int = 0,
) -> Weighted:
    """Weight `respondents` to `targets`, and estimate the shares of `responses`.

    The frames have the columns of the files of `civiq weigh`, and the keywords are its flags.
    Bad input raises `InputError`.
    """
    options = Options(
        margins=[margins] if isinstance(margins, str) else margins,
        base_weight=base_weight,
        method=method,
        bounds=bounds,
        cluster=cluster,
        merge=[list(map(str, group)) for group in merge],
        merge_under=merge_under,
        by=[by] if isinstance(by, str) else by,
        replicates=replicates,
        seed=seed,
    )
    if isinstance(targets, Mapping):
        rows = [(name, *pair) for name, levels in targets.items() for pair in levels.items()]
        targets = pd.DataFrame(rows, columns=["variable", "level", "target"], dtype=object)
    of_people, of_answers = ("base_weight", "excluded"), ("item_id", "option", "excluded")
    goals = table_of(targets, "targets", required=["variable", "level", "target"])
    levels = {part for name in goals.column("variable") for part in name.split(":")}
    people = table_of(
        respondents, "respondents", required=["respondent_id"], optional=of_people, levels=levels
    )
    tables = Tables(
        people,
        goals,
        None
        if responses is None
        else table_of(responses, "responses", required=["respondent_id"], optional=of_answers),
        None if items is None else _items(items),
    )
    ids = respondents.iloc[:, people.frame.columns.get_loc("respondent_id")]
    return Weighted(weigh_tables(tables, options), ids)


def _items(frame: pd.DataFrame) -> list[DatasetItem]:
    return list(map(DatasetItem.from_row, parse_items(table_of(frame, "items", **COLUMNS))))
