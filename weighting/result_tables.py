"""Lay out a run's results as tables. Each is None where the run has none.

The long ones hold their texts as categories, which halves the time to write millions of rows.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from weighting.estimation.means import Means
from weighting.estimation.scores import Scale
from weighting.estimation.shares import Estimates
from weighting.estimation.subgroups import hellinger
from weighting.inputs.responses import Responses
from weighting.result import Weighing
from weighting.wave_tables import change_rows

# By the names of each group: which of its rows are kept, and its figures on every row.
Parts = Mapping[Any, tuple[np.ndarray, dict[str, np.ndarray]]]


def weights(run: Weighing) -> pd.DataFrame:
    """Return each respondent's weight."""
    ids = run.respondents.table.column("respondent_id").array
    frame = pd.DataFrame({"respondent_id": ids, "weight": run.weights})
    if run.waves:
        frame["wave"] = pd.Categorical.from_codes(run.waves.codes, pd.Index(run.waves.levels))
    return frame.assign(simulated=run.respondents.simulated) if run.simulated else frame


def replicates(run: Weighing) -> pd.DataFrame | None:
    """Return each respondent's weight and replicate weights."""
    if run.replicates is None:
        return None
    names = [f"replicate_{number + 1}" for number in range(run.replicates.shape[1])]
    return weights(run).join(pd.DataFrame(run.replicates, columns=names))


def margins(run: Weighing) -> pd.DataFrame:
    """Return each level's number of people, and its sample, target and weighted shares."""
    n = len(run.weights)
    parts = [
        {
            "variable": margin.variable,
            "level": margin.levels,
            "people": margin.totals(),
            "sample": margin.totals() / n,
            "target": margin.shares,
            "weighted": margin.totals(run.weights) / n,
            "kept": margin.kept,
        }
        for margin in run.margins
    ]
    if not parts:
        columns = ["variable", "level", "people", "sample", "target", "weighted", "kept"]
        return _joined(run, [pd.DataFrame(columns=columns)])
    return _joined(run, [pd.DataFrame(part) for part in parts])


def distributions(run: Weighing) -> pd.DataFrame | None:
    """Return the figures of each option of each item."""
    if not (run.responses and run.estimates):
        return None
    options = _options(run.responses)
    return _joined(run, [_with_figures(options, run.estimates)])


def means(run: Weighing) -> pd.DataFrame | None:
    """Return the mean of each item that has one, and on a scale the share of each side."""
    if not (run.responses and run.means and any(scales := run.means.scores.scales)):
        return None
    ids = [item.item_id for item in run.responses.items]
    frame = pd.DataFrame({"item_id": ids, **_mean_columns(run.means.of_items, scales)})
    return _joined(run, [frame[[scale is not None for scale in scales]]])


def topic_means(run: Weighing) -> pd.DataFrame | None:
    """Return the figures of `means`, averaged over the items of a topic that share a scale."""
    if not (run.means and run.means.of_topics):
        return None
    topics = run.means.topics
    columns = {
        "topic": [topic.name for topic in topics],
        "items": [len(topic.items) for topic in topics],
        **_mean_columns(run.means.of_topics, [topic.scale for topic in topics]),
        "scale": [topic.scale.name for topic in topics],
    }
    return _joined(run, [pd.DataFrame(columns)])


def differences(run: Weighing) -> pd.DataFrame | None:
    """Return each level's mean less that of everyone else, on the items that both answered."""
    if not run.responses:
        return None
    parts = {}
    for each in run.differences:
        found = each.contrast
        figures = {"difference": found.difference, "se": found.se, "p": found.p, "q": each.q}
        parts[each.grouping.variable, each.level] = (
            ~np.isnan(found.difference),
            figures | vars(found),
        )
    return _by_item(run, run.responses, ("variable", "level"), parts)


def subgroups(run: Weighing) -> pd.DataFrame | None:
    """Return the figures of each option within each subgroup.

    `hellinger` is the subgroup's distance from everyone.
    """
    if not (run.responses and run.estimates):
        return None
    answers, parts = run.responses.answers, {}
    for breakdown in (*run.breakdowns, *run.answer_breakdowns):
        for level, found in zip(breakdown.grouping.levels, breakdown.estimates, strict=True):
            apart = hellinger(answers, found.share, run.estimates.share)[answers.item_of_column]
            figures = vars(found) | {"hellinger": apart}
            parts[breakdown.grouping.variable, level] = found.n > 0, figures
    if not parts:
        return None
    frame = _stacked(run, ("variable", "level"), _options(run.responses), parts)
    labels = frame.pop("label")
    frame.insert(list(frame).index("hellinger"), "label", labels)
    return frame


def distances(run: Weighing) -> pd.DataFrame | None:
    """Return the Hellinger distance between each two levels of a variable, on each item."""
    if not run.responses:
        return None
    answers, parts = run.responses.answers, {}
    for breakdown in (*run.breakdowns, *run.answer_breakdowns):
        variable, levels = breakdown.grouping.variable, breakdown.grouping.levels
        counts = [each.n[answers.starts] for each in breakdown.estimates]
        for a, b, apart in breakdown.pairs(answers):
            figures = {"hellinger": apart, "n": counts[a], "other_n": counts[b]}
            parts[variable, levels[a], levels[b]] = ~np.isnan(apart), figures
    return _by_item(run, run.responses, ("variable", "level", "other_level"), parts)


def waves(run: Weighing) -> pd.DataFrame | None:
    """Return the figures of each option within each wave."""
    if not (run.responses and run.by_wave):
        return None
    options = _options(run.responses)
    parts = [
        _with_figures(options, wave.shares).assign(wave=wave.name)[wave.shares.n > 0]
        for wave in run.by_wave.waves
    ]
    frame = _joined(run, parts)
    return frame[["wave", *frame.columns.drop("wave")]]


def changes(run: Weighing) -> pd.DataFrame | None:
    """Return each item's change from the first wave, and from the one before, to each later one."""
    if not (run.responses and run.by_wave and run.by_wave.changes):
        return None
    ids = [item.item_id for item in run.responses.items]
    return _joined(run, [change_rows(run.by_wave, each, ids) for each in run.by_wave.changes])


def modelled(run: Weighing) -> pd.DataFrame | None:
    """Return each group's modelled share of each option, on the items that anyone answered."""
    if not (run.responses and run.modelled):
        return None
    parts = {}
    for group in run.modelled:
        is_kept = ~np.isnan(group.figures.share)
        same = {"modelled": True, "people": group.people}
        figures = {name: np.broadcast_to(value, len(is_kept)) for name, value in same.items()}
        parts[group.variable, group.level] = is_kept, vars(group.figures) | figures
    options = _options(run.responses)[["item_id", "option"]]
    return _stacked(run, ("variable", "level"), options, parts)


def model_check(run: Weighing) -> pd.DataFrame | None:
    """Return how each group's modelled shares did on held-out answers, against two rivals."""
    rows = [
        {
            "variable": group.variable,
            "level": group.level,
            "people": group.people,
            "held_out": group.held_out,
            "direct_error": group.direct_error,
            "gain_over_direct": group.over_direct.value,
            "gain_over_direct_se": group.over_direct.se,
            "gain_over_alike": group.over_alike.value,
            "gain_over_alike_se": group.over_alike.se,
            "differs": verdict.differs,
            "finding": verdict.sentences,
        }
        for group, verdict in zip(run.modelled, run.verdicts, strict=True)
    ]
    return _joined(run, [pd.DataFrame(rows)]) if rows else None


# Those that are written as files.
TABLES: dict[str, Callable[[Weighing], pd.DataFrame | None]] = {
    table.__name__: table
    for table in (
        weights,
        replicates,
        distributions,
        means,
        topic_means,
        subgroups,
        differences,
        distances,
        waves,
        changes,
        modelled,
        model_check,
    )
}


def _options(responses: Responses) -> pd.DataFrame:
    items, answers = responses.items, responses.answers
    ids, item = pd.Categorical([item.item_id for item in items]), answers.item_of_column
    labels = np.array([label for item in items for label in item.options], object)
    columns = {
        "item_id": ids.take(item),
        "option": np.arange(answers.width) - answers.starts[item] + 1,
        "label": pd.Categorical.from_codes(*pd.factorize(labels)),
    }
    return pd.DataFrame(columns)


def _with_figures(options: pd.DataFrame, found: Estimates) -> pd.DataFrame:
    return pd.DataFrame(
        {**options[["item_id", "option"]], **vars(found), "label": options["label"]}
    )


def _mean_columns(found: Means, scales: Sequence[Scale | None]) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for name, prefix in (("mean", ""), ("agree", "agree_"), ("disagree", "disagree_")):
        figure = getattr(found, name)
        columns[name] = figure.value
        columns |= {prefix + part: getattr(figure, part) for part in ("se", "low", "high")}
    columns["n"] = found.n
    for name in ("measure", "lowest", "highest"):
        columns[name] = [str(getattr(scale, name, "")) for scale in scales]
    return columns


def _by_item(
    run: Weighing, responses: Responses, names: Sequence[str], parts: Parts
) -> pd.DataFrame | None:
    """Stack the groups' figures of each item, with `item_id` before the groups' `names`."""
    if not parts:
        return None
    ids = pd.DataFrame({"item_id": pd.Categorical([item.item_id for item in responses.items])})
    frame = _stacked(run, names, ids, parts)
    frame.insert(0, "item_id", frame.pop("item_id"))
    return frame


def _stacked(
    run: Weighing, names: Sequence[str], shared: pd.DataFrame, parts: Parts
) -> pd.DataFrame:
    """Stack the groups' rows: their `names`, the columns that are `shared`, and their figures."""
    rows = [np.flatnonzero(is_kept) for is_kept, _ in parts.values()]
    sizes, every = list(map(len, rows)), np.concatenate(rows)
    columns = {
        name: pd.Categorical(cells).repeat(sizes)
        for name, cells in zip(names, zip(*parts, strict=True), strict=True)
    }
    columns |= {name: cells.values.take(every) for name, cells in shared.items()}
    figures = [own for _, own in parts.values()]
    for name in figures[0]:
        kept = (own[name][places] for own, places in zip(figures, rows, strict=True))
        columns[name] = np.concatenate(list(kept))
    return _marked(run, pd.DataFrame(columns, copy=False))


def _joined(run: Weighing, parts: list[pd.DataFrame]) -> pd.DataFrame:
    return _marked(run, pd.concat(parts, ignore_index=True))


def _marked(run: Weighing, frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(simulated=True) if run.simulated else frame
