"""Say in plain words where a run, a subgroup or an item rests on too few clusters."""

from collections.abc import Iterator

import numpy as np

from tabular.messages import flag, listed, message, quoted
from tabular.plurals import counted
from weighting.estimation.degrees_of_freedom import Support, group_support
from weighting.inputs.design_names import unused_design
from weighting.result import Weighing

FEW_CLUSTERS = 20
# A subgroup is named if it lies in no more clusters than this, wholly or in effect.
VERY_FEW_CLUSTERS = 3


def few_clusters(run: Weighing) -> Iterator[str]:
    """Yield the warnings about clusters. The intervals allow for each cause as far as they can."""
    if run.design.clusters is None:
        return
    everyone = run.support
    if everyone.is_lone[0]:
        yield (
            "The margins take up every difference between the clusters, so the standard errors "
            "are unclustered, and the intervals were widened by an assumed likeness."
        )
        return
    yield from _whole_sample(run, everyone)
    yield from _subgroups(run, everyone)
    yield from _items(run)


def _whole_sample(run: Weighing, everyone: Support) -> Iterator[str]:
    counts = run.clustering()
    shared, df = counts["shared_clusters"], counts["interval_degrees_of_freedom"]
    if not (shared and df) or min(df + 1, np.round(everyone.effective_clusters[0])) >= FEW_CLUSTERS:
        return
    only = "only " if shared < FEW_CLUSTERS else ""
    what = f"The sample has {only}{counted(shared, 'cluster')}"
    if alone := counts["unclustered"]:
        what += f", and {alone:,} people on their own" if alone > 1 else ", and one person alone"
    if everyone.effective_clusters[0] < shared / 2:
        largest = np.bincount(run.design.units, run.weights).max() / run.weights.sum()
        what += f". They are very unequal: the largest has {largest:.0%} of the weight"
    degrees = "1 degree" if df == 1 else f"{df} degrees"
    advice = "To narrow them, add more clusters, such as events, rather than larger ones."
    strata = unused_design(run.respondents.table, run.options).get("strata")
    if strata and run.options.cluster:
        advice = message(
            f"If the clusters are numbered within each {quoted(strata)}, name it as the strata",
            flag(f"--strata {strata}"),
            ".",
        )
    yield message(
        f"{what}. That makes standard errors unsteady. Intervals and tests allow for it, on about "
        f"{degrees} of freedom, and are wider than the standard errors alone suggest. ",
        advice,
    )


def _subgroups(run: Weighing, everyone: Support) -> Iterator[str]:
    lone, few = [], []
    for breakdown in (*run.breakdowns, *run.answer_breakdowns):
        grouping = breakdown.grouping
        for code, level in enumerate(grouping.levels):
            members = grouping.codes == code
            own = group_support(run.design, members)
            name = level if grouping.is_named_group else f"{grouping.variable}: {level}"
            if own.clusters[0] == members.sum():
                continue  # Nobody in it shares a cluster, so it is only small.
            if own.is_lone[0]:
                lone.append(name)
            elif _is_narrower(own, everyone):
                few.append(name)
    if lone:
        yield (
            f"Everyone in {listed(lone)} comes from a single cluster, so their standard errors "
            "are unclustered, and their intervals were widened by an assumed likeness. What sets "
            "such a group apart may be its cluster."
        )
    if few:
        yield (
            f"All or most of the people in {listed(few)} come from {VERY_FEW_CLUSTERS} clusters "
            "or fewer, too few to tell a group from its clusters. Their intervals are wide to "
            "allow for that. Reach such a group in more places."
        )


def _is_narrower(own: Support, everyone: Support) -> bool:
    """Say whether a group lies in very few clusters, where the whole sample does not."""
    limit = VERY_FEW_CLUSTERS + 0.5
    return bool(
        own.clusters[0] < limit < everyone.clusters[0]
        or own.effective_clusters[0] < limit < everyone.effective_clusters[0] / 2
    )


def _items(run: Weighing) -> Iterator[str]:
    if (found := run.estimates) is None:
        return
    is_lone = found.is_lone & (found.n > 1)
    if lone := [item.item_id for item, own in run.item_columns() if is_lone[own.start]]:
        yield (
            f"All answers to {listed(lone)} come from a single cluster, so the standard errors are "
            "unclustered there, and the intervals were widened by an assumed likeness."
        )
