"""Offer `weighting.weigh`, which does on data frames what `civiq weigh` does on files."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_integer, is_list_like, is_number

from items.table import COLUMNS, parse_items
from tabular.cells import cell_text
from tabular.errors import InputError
from tabular.frames import table_of
from tabular.table import Table
from weighting import result_tables
from weighting.dataset import DatasetItem
from weighting.inputs import targets
from weighting.inputs.files import Tables
from weighting.outputs import write_outputs
from weighting.pipeline import weigh_tables
from weighting.result import Weighing
from weighting.run_options import Options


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
        return self._as_given(result_tables.weights(self._run))

    @cached_property
    def replicates(self) -> pd.DataFrame | None:
        found = result_tables.replicates(self._run)
        return None if found is None else self._as_given(found)

    @cached_property
    def margins(self) -> pd.DataFrame:
        return result_tables.margins(self._run)

    @cached_property
    def distributions(self) -> pd.DataFrame | None:
        return result_tables.distributions(self._run)

    @cached_property
    def subgroups(self) -> pd.DataFrame | None:
        return result_tables.subgroups(self._run)

    @cached_property
    def distances(self) -> pd.DataFrame | None:
        return result_tables.distances(self._run)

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
    targets: pd.DataFrame | Mapping[Any, Mapping[Any, float | str]],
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
    _check_types(base_weight, cluster, bounds, merge_under, replicates, seed)
    options = Options(
        margins=_names(margins) or None,
        base_weight=base_weight,
        method=method,
        bounds=None if bounds is None else tuple(bounds),
        cluster=cluster,
        merge=_mergers(merge),
        merge_under=merge_under,
        by=_names(by),
        replicates=replicates,
        seed=seed,
    )
    respondents = _with_ids(respondents)
    of_people, of_answers = ("base_weight", "excluded"), ("item_id", "option", "excluded")
    goals = _targets(targets)
    levels = {part for name in goals.column("variable") for part in name.split(":")}
    people = table_of(
        respondents, "respondents", required=["respondent_id"], optional=of_people, levels=levels
    )
    tables = Tables(
        people,
        goals,
        None
        if responses is None
        else table_of(
            _with_ids(responses), "responses", required=["respondent_id"], optional=of_answers
        ),
        None if items is None else _items(items),
    )
    ids = respondents.iloc[:, people.frame.columns.get_loc("respondent_id")]
    return Weighted(weigh_tables(tables, options), ids)


def _check_types(base_weight: Any, cluster: Any, bounds: Any, *whole: Any) -> None:
    """What the command's parser checks of its flags."""
    for name, value in (("base_weight", base_weight), ("cluster", cluster)):
        if not isinstance(value, str | None):
            raise InputError(f"{name} must be a column's name, not {type(value).__name__}.")
    if bounds is not None and not (np.ndim(bounds) == 1 and all(map(is_number, bounds))):
        raise InputError("bounds must be two numbers, such as (0.3, 3).")
    if not all(map(is_integer, whole)):
        raise InputError("merge_under, replicates and seed must be whole numbers.")


def _names(given: str | Sequence[str] | None) -> list[str]:
    if isinstance(given, str):
        return [name.strip() for name in given.split(",") if name.strip()]
    return [] if given is None else list(map(_joined, given))


def _mergers(given: Sequence[Sequence[Any]] | None) -> list[list[str]]:
    if isinstance(given, Mapping) or not all(map(is_list_like, given or ())):
        raise InputError('merge must be a list of lists, such as [["age", "65-74", "75+"]].')
    return [list(map(_joined, group)) for group in given or ()]


def _joined(name: Any) -> str:
    """A joint variable or level may be a tuple, as in the index that `groupby` makes."""
    return ":".join(map(cell_text, name if isinstance(name, tuple) else [name]))


def _with_ids(frame: pd.DataFrame) -> pd.DataFrame:
    """`set_index` and `pivot` leave the ids in the index."""
    if isinstance(frame, pd.DataFrame) and "respondent_id" in {*frame.index.names} - {*frame}:
        return frame.assign(respondent_id=frame.index.get_level_values("respondent_id"))
    return frame


def _targets(given: pd.DataFrame | Mapping[Any, Mapping[Any, float | str]]) -> Table:
    if isinstance(given, Mapping):
        rows = []
        for name, levels in given.items():
            if not isinstance(levels, Mapping | pd.Series):
                raise InputError(
                    f"The targets of {_joined(name)} must map each level to its target."
                )
            rows += [(_joined(name), _joined(level), target) for level, target in levels.items()]
        given = pd.DataFrame(rows, columns=targets.COLUMNS, dtype=object)
    joint = targets.as_joint_margin(table_of(given, "targets", required=()))
    return joint or table_of(given, "targets", required=targets.COLUMNS)


def _items(frame: pd.DataFrame) -> list[DatasetItem]:
    return list(map(DatasetItem.from_row, parse_items(table_of(frame, "items", **COLUMNS))))
