"""Put the real differences between groups into sentences, the clearest first."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from items.scales import AGREE
from weighting.dataset import DatasetItem
from weighting.estimation.differences import FALSE_DISCOVERY_RATE, Difference
from weighting.estimation.scores import Measure, Scale, counted_action
from weighting.estimation.subgroups import Grouping
from weighting.model_verdicts import name_of
from weighting.report.means import amount, named_ends
from weighting.result import Weighing

MOST_LEADING, MOST_BY_VARIABLE = 6, 10


class Finding(NamedTuple):
    """Hold one real difference. `marks` are its interval and estimate, as parts of its scale."""

    number: int
    item: DatasetItem
    group: str
    verdict: str
    figures: str
    size: str
    interval: str
    marks: tuple[float, float, float]

    @property
    def clarity(self) -> float:
        """Return the least that the difference is likely to be, as a part of its scale."""
        return min(abs(self.marks[0]), abs(self.marks[2]))


class Variable(NamedTuple):
    """Count one variable's comparisons, and hold the clearest of its real differences."""

    name: str
    question: str
    tested: int
    untested: int
    real: int
    findings: list[Finding]


@dataclass(frozen=True)
class Findings:
    """Hold what the report says of differences. `by_item` has each item's clearest, by position."""

    variables: list[Variable]
    by_item: dict[int, Finding]
    leading: list[Finding]

    @property
    def reach(self) -> float:
        """Return the part of a scale that each half of the charts must span."""
        shown = [
            *self.leading,
            *(each for variable in self.variables for each in variable.findings),
        ]
        return max((abs(mark) for each in shown for mark in each.marks), default=1)


def real_differences(run: Weighing) -> Findings:
    """Return the differences that hold at the false discovery rate.

    They rank by the end of their interval that is nearer to zero. By their size alone, the smallest
    groups would come first, since chance moves those most.
    """
    if not (run.responses and run.means):
        return Findings([], {}, [])
    items, scales = run.responses.items, run.means.scores.scales
    variables, everything = [], []
    for _, each in groupby(run.differences, key=lambda difference: id(difference.grouping)):
        levels = list(each)
        grouping = levels[0].grouping
        if _is_pair(grouping):
            levels = levels[:1]
        found = [one for level in levels for one in _findings(level, items, scales)]
        found.sort(key=lambda one: -one.clarity)
        tested = sum(int(np.isfinite(level.q).sum()) for level in levels)
        compared = sum(int(np.isfinite(level.contrast.difference).sum()) for level in levels)
        question = "" if grouping.item is None else items[grouping.item].text
        counts = tested, compared - tested, len(found)
        variables.append(Variable(grouping.variable, question, *counts, found[:MOST_BY_VARIABLE]))
        everything += found
    everything.sort(key=lambda one: one.clarity)
    by_item = {one.number - 1: one for one in everything}
    # An item leads twice only where too few other items have a difference.
    everything.sort(key=lambda one: by_item[one.number - 1] is one)
    leading = sorted(everything[-MOST_LEADING:], key=lambda one: -one.clarity)
    return Findings(variables, by_item, leading)


def _is_pair(grouping: Grouping) -> bool:
    """Say whether two levels are each other's everyone else, and so give one difference twice."""
    return len(grouping.levels) == 2 and (grouping.item is not None or grouping.codes.min() >= 0)


def _findings(
    level: Difference, items: list[DatasetItem], scales: list[Scale | None]
) -> Iterator[Finding]:
    found, (group, others) = level.contrast, _names(level)
    for place in np.flatnonzero(level.q <= FALSE_DISCOVERY_RATE).tolist():
        scale = scales[place]
        assert scale
        low, size, high = (float(each[place]) for each in (found.low, found.difference, found.high))
        mean, other = (amount(each[place], scale) for each in (found.mean, found.other_mean))
        length = scale.ends[1] - scale.ends[0]
        is_scale = scale.measure is Measure.SCALE
        of_scale = f", {named_ends(scale)}" if is_scale else ""
        yield Finding(
            number=place + 1,
            item=items[place],
            group=group,
            verdict=f"{_leaning(items[place], scale, size > 0)} than {others}",
            figures=f"{mean} against {other}, from {found.n[place]:,} and "
            f"{found.other_n[place]:,} answers{of_scale}",
            size=_signed(size, scale) + ("" if is_scale else " points"),
            interval=f"{_signed(low, scale)} to {_signed(high, scale)}",
            marks=(low / length, size / length, high / length),
        )


def _names(level: Difference) -> tuple[str, str]:
    """Return the subject of a sentence on a level, and those with whom it is compared."""
    grouping = level.grouping
    other = f"“{grouping.levels[-1]}”" if _is_pair(grouping) else ""
    if grouping.item is not None:
        group = f"People who answered “{level.level}” to {grouping.variable}"
        return group, f"those who answered {other or 'otherwise'}"
    group = f"People in the group “{name_of(grouping.variable, level.level)}”"
    return group, f"those in {other}" if other else "everyone else"


def _leaning(item: DatasetItem, scale: Scale, is_higher: bool) -> str:
    if scale.agreement:
        return "agree more" if is_higher == (scale.agreement == AGREE) else "agree less"
    if scale.measure is Measure.SCALE:
        end = scale.highest if is_higher else scale.lowest
        if not any(map(str.isalpha, end)):
            return f"answer {'higher' if is_higher else 'lower'}"
        return f"lean more toward “{end}”"
    is_keyed = scale.measure is Measure.CORRECT
    act = "answer correctly" if is_keyed else f"choose {counted_action(item, scale)}"
    return f"{act} {'more' if is_higher else 'less'} often"


def _signed(difference: float, scale: Scale) -> str:
    is_scale = scale.measure is Measure.SCALE
    return (f"{difference:+.2f}" if is_scale else f"{100 * difference:+.1f}").replace("-", "−")
