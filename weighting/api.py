"""Offer `weighting.weigh`, which does on data frames what `civiq weigh` does on files."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_bool, is_integer, is_list_like, is_number

from items.table import COLUMNS, parse_items
from surveys.groups import table as groups_table
from tabular.cells import cell_text
from tabular.errors import InputError
from tabular.frames import table_of
from tabular.table import Table
from weighting import result_tables
from weighting.cycle_collection import without_cycle_collection
from weighting.dataset import DatasetItem
from weighting.inputs import prolific, targets
from weighting.inputs.files import Tables
from weighting.inputs.targets import NO_TARGETS
from weighting.outputs import write_outputs
from weighting.pipeline import weigh_outside
from weighting.result import Weighing
from weighting.run_options import Options


class Weighted:
    """Hold what `weigh` found, as data frames like the files that `civiq weigh` writes.

    A frame is None where the run has none. With simulated respondents, each frame also has the
    column `simulated`.
    """

    def __init__(self, run: Weighing, ids: pd.Series) -> None:
        self._run = run
        is_whole = not (run.respondents.exclusions or run.waves)
        self._ids = ids if is_whole else ids.iloc[run.respondents.table.frame.index]

    def __repr__(self) -> str:
        text = (
            "<Weighted: {method}, {respondents:,} respondents, effective size {effective_n:,.1f}>"
        )
        return text.format(**self.summary)

    @cached_property
    def weights(self) -> pd.DataFrame:
        """Return each person's weight, with their id and index. Excluded people have no row."""
        return self._as_given(result_tables.weights(self._run))

    @cached_property
    def replicates(self) -> pd.DataFrame | None:
        """Return the weights with a column for each set of replicate weights."""
        found = result_tables.replicates(self._run)
        return None if found is None else self._as_given(found)

    @cached_property
    def margins(self) -> pd.DataFrame:
        """Return each level's number of people, and its sample, target and weighted shares."""
        return result_tables.margins(self._run)

    @cached_property
    def distributions(self) -> pd.DataFrame | None:
        """Return each option's weighted share, standard error and 95% interval."""
        return _with_plain_texts(result_tables.distributions(self._run))

    @cached_property
    def subgroups(self) -> pd.DataFrame | None:
        """Return each option's figures within each level of the variables in `by`."""
        return _with_plain_texts(result_tables.subgroups(self._run))

    @cached_property
    def means(self) -> pd.DataFrame | None:
        """Return each item's mean, and the shares who agree and disagree, with their intervals."""
        return result_tables.means(self._run)

    @cached_property
    def topic_means(self) -> pd.DataFrame | None:
        """Return the figures of `means`, averaged over the items of a topic that share a scale."""
        return result_tables.topic_means(self._run)

    @cached_property
    def differences(self) -> pd.DataFrame | None:
        """Return each level's mean less that of everyone else on each item, with its p and q."""
        return _with_plain_texts(result_tables.differences(self._run))

    @cached_property
    def distances(self) -> pd.DataFrame | None:
        """Return the Hellinger distance between each two levels of a variable, on each item."""
        return _with_plain_texts(result_tables.distances(self._run))

    @cached_property
    def waves(self) -> pd.DataFrame | None:
        """Return each option's figures within each wave."""
        return _with_plain_texts(result_tables.waves(self._run))

    @cached_property
    def changes(self) -> pd.DataFrame | None:
        """Return each item's change between waves, with its 95% interval, its p and its q."""
        return _with_plain_texts(result_tables.changes(self._run))

    @cached_property
    def modelled(self) -> pd.DataFrame | None:
        """Return each group's modelled share of each option, with its 95% interval."""
        return _with_plain_texts(result_tables.modelled(self._run))

    @cached_property
    def model_check(self) -> pd.DataFrame | None:
        """Return how much the model helped each group, on answers that it had not seen."""
        return result_tables.model_check(self._run)

    @property
    def summary(self) -> dict[str, Any]:
        """Return the run's totals, such as its effective size and design effect."""
        return self._run.summary()

    @property
    def warnings(self) -> list[str]:
        """Return the sentences that a reader should know before trusting the run."""
        return list(self._run.warnings)

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write the files of `civiq weigh`, and return their paths."""
        return [Path(folder, name) for name in write_outputs(self._run, Path(folder))]

    def _as_given(self, frame: pd.DataFrame) -> pd.DataFrame:
        """With the caller's own index and ids, so that it joins to their frame."""
        return frame.assign(respondent_id=self._ids.array).set_axis(self._ids.index)


def weigh(
    respondents: pd.DataFrame,
    targets: pd.DataFrame | Mapping[Any, Mapping[Any, float | str]] | None = None,
    responses: pd.DataFrame | None = None,
    items: pd.DataFrame | None = None,
    *,
    margins: str | Sequence[str] | None = None,
    base_weight: str | None = None,
    method: str = "rake",
    bounds: tuple[float, float] | None = None,
    trim: float | None = None,
    cluster: str | None = None,
    by_event: bool = True,
    strata: str | None = None,
    wave: str | None = None,
    wave_order: Sequence[Any] = (),
    merge: Sequence[Sequence[Any]] = (),
    merge_under: int = 0,
    by: str | Sequence[str] = (),
    modelled: bool = False,
    groups: pd.DataFrame | None = None,
    replicates: int = 0,
    seed: int = 0,
) -> Weighted:
    """Weight a sample to its population, and estimate each item's shares with their errors.

    It does on data frames what `civiq weigh` does on files, and needs no Django settings, study or
    server. A missing value is a blank, and 2.0 is the level "2". Messages count rows from 0.

    Args:
        respondents: A row for each person, with `respondent_id` (a column or the index) and a
            column for each variable of the targets. A reason in the column `excluded` leaves the
            person out.
        targets: The population, as a frame with the columns `variable`, `level` and `target`, as a
            population table with a column for each variable and one of counts, or as a mapping
            such as `{"sex": {"Man": 0.48, "Woman": 0.52}}`. A target is a share, a percentage, a
            count, or "keep" for the level's share of the sample. A joint variable and its levels
            are written as in "age:sex", or as tuples. Without targets, the base weights are used
            as they are.
        responses: The answers, either long (`respondent_id`, `item_id` and `option`) or wide
            (`respondent_id` and a column for each item). An answer is an option's number, from 1,
            or with `items` its label. Without responses, only the weights are found.
        items: A row for each item, with the columns of an items file. It gives the items their
            wording, options and keys.
        margins: The variables to weight on, as a list or as in "age:sex,region". By default they
            are all those in the targets.
        base_weight: The column of `respondents` that holds the weights to start from. By default
            it is `base_weight` if there is one, and otherwise everyone starts from 1.
        method: "rake" for raking, "logit" for bounded logit calibration, "poststratify" for
            post-stratification on one margin, "kornat" for KorNAT's adjustments, or "existing"
            for the base weights as they are, which is what a run without targets does.
        bounds: The least and the greatest factor on a base weight, such as (0.3, 3). "logit" needs
            them, and "rake" may have them.
        trim: The greatest weight, as a multiple of the average, such as 5. The other weights are
            calibrated again, so that the targets still hold. "kornat" has none.
        cluster: The column of `respondents` in which people who were reached together have the
            same value. Standard errors and intervals then allow for their likeness.
        by_event: Whether, with no `cluster`, a column `event` of `respondents` gives the clusters.
        strata: The column of `respondents` that holds the strata within which the sample was
            drawn. Clusters are nested in them.
        wave: The column of `respondents` that holds each person's wave. Each wave is weighted to
            the targets by itself, and each item's change between waves is estimated.
        wave_order: The waves from first to last, if their names do not tell.
        merge: The levels to make one, each list led by its variable, such as
            `[["age", "65-74", "75+"]]`.
        merge_under: Each level with fewer people than this is merged with its neighbour in the
            targets. With 0, none is.
        by: The columns of `respondents` within whose levels the shares are also estimated, written
            like `margins`. An item's id groups people by their answer to it.
        modelled: Whether to also model the shares of everyone and of each level of `by`, on every
            item, from what people answered on other items. The measured shares stay as they are.
            It needs `responses`, and does not go with "kornat". It cannot mend self-selection.
        groups: Named groups, as a frame with a row for each level that counts, and the columns
            `group`, `variable` and `level`. Where a group has several variables, `match` says
            whether a person needs "any" or "all" of them. A share in `target` becomes a margin.
            Each group gets its figures beside the levels of `by`.
        replicates: How many sets of bootstrap replicate weights to draw: 0, or 2 to 1,000.
            "kornat" has none.
        seed: The seed from which the replicates and the model's held-out answers are drawn.

    Returns:
        A `Weighted`, whose frames are None where the run has none.

        weights: Each person's weight, of mean 1, with the index of `respondents`.
        replicates: The same with a column for each set of replicate weights.
        margins: Each level's number of people, and its sample, target and weighted shares.
        distributions: Each option's weighted share, standard error and 95% interval.
        subgroups: The same within each level of `by`.
        means: Each item's mean, and the shares who agree and disagree, with their intervals.
        topic_means: The same, averaged over the items of a topic that share a scale.
        differences: Each level's mean less that of everyone else on each item, with its p and q.
        distances: The Hellinger distance between each two levels of `by`, on each item.
        waves: Each option's figures within each wave.
        changes: Each item's change between waves, with its interval, p and q.
        modelled: Each group's modelled share of each option, with its 95% interval. Everyone is
            the level "all" of the variable "all".
        model_check: How much the model helped each group, on answers that it had not seen.
        summary: A dict of the run's totals, such as its effective size and design effect.
        warnings: A list of what to know before trusting the run. Nothing is printed, so read it.
        save: A method that writes the files of `civiq weigh`, with the report, into a folder.

    Raises:
        InputError: The input is bad, or no weights meet the targets. The message says what to do.
    """
    columns = {"base_weight": base_weight, "cluster": cluster, "strata": strata, "wave": wave}
    _check_types(columns, bounds, trim, modelled, by_event, merge_under, replicates, seed)
    options = Options(
        margins=_names(margins) or None,
        base_weight=base_weight,
        method=method,
        bounds=None if bounds is None else tuple(bounds),
        trim=trim,
        cluster=cluster,
        by_event=by_event,
        strata=strata,
        wave=wave,
        wave_order=_names(wave_order),
        merge=_mergers(merge),
        merge_under=merge_under,
        by=_names(by),
        modelled=modelled,
        replicates=replicates,
        seed=seed,
    )
    respondents = _with_ids(respondents)
    of_people = ("base_weight", "excluded")
    goals = NO_TARGETS if targets is None else _targets(targets)
    levels = {part for name in goals.column("variable") for part in name.split(":")}
    people = table_of(
        respondents, "respondents", required=["respondent_id"], optional=of_people, levels=levels
    )
    tables = Tables(
        prolific.with_exclusions(people),
        goals,
        None if responses is None else _responses(responses),
        None if items is None else _items(items),
    )
    if groups is not None:
        named = groups_table.parse_groups(table_of(groups, "groups", **groups_table.COLUMNS))
        tables = tables.with_typed_groups(named)
    ids = respondents.iloc[:, people.frame.columns.get_loc("respondent_id")]
    return Weighted(weigh_outside(tables, options), ids)


def _with_plain_texts(frame: pd.DataFrame | None) -> pd.DataFrame | None:
    """Categories would refuse a new value, and surprise a caller who edits or joins the frame."""
    if frame is None:
        return None
    coded = {name: cells.array for name, cells in frame.items() if cells.dtype == "category"}
    return frame.assign(
        **{name: own.categories.astype("str").array.take(own.codes) for name, own in coded.items()}
    )


def _check_types(
    columns: Mapping[str, Any], bounds: Any, trim: Any, modelled: Any, by_event: Any, *whole: Any
) -> None:
    """What the command's parser checks of its flags."""
    for name, value in columns.items():
        if not isinstance(value, str | None):
            raise InputError(f"{name} must be a column's name, not {type(value).__name__}.")
    if bounds is not None and not (np.ndim(bounds) == 1 and all(map(is_number, bounds))):
        raise InputError("bounds must be two numbers, such as (0.3, 3).")
    if trim is not None and not is_number(trim):
        raise InputError("trim must be one number, such as 5.")
    if not is_bool(modelled):
        raise InputError("modelled must be True or False. Name the groups to model with by.")
    if not is_bool(by_event):
        raise InputError("by_event must be True or False. Name another column with cluster.")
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


def _responses(frame: pd.DataFrame) -> Table:
    long = ("item_id", "option", "excluded")
    frame = _with_ids(frame)
    # A long table repeats each id and option many times.
    repeated = ("respondent_id", *long) if "item_id" in getattr(frame, "columns", ()) else ()
    return table_of(frame, "responses", required=["respondent_id"], optional=long, levels=repeated)


@without_cycle_collection()
def _items(frame: pd.DataFrame) -> list[DatasetItem]:
    return list(map(DatasetItem.from_row, parse_items(table_of(frame, "items", **COLUMNS))))
