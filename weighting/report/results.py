"""Work out what the report says of each item, and of the subgroups that differ most."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from weighting.dataset import DatasetItem
from weighting.estimation.answers import Answers
from weighting.estimation.subgroups import Breakdown
from weighting.result import Weighing
from weighting.run_warnings import FEW_PEOPLE

MOST_APART = 5


class Option(NamedTuple):
    """Hold the figures of one option. `raked` is None unless the run's method is KorNAT's."""

    label: str
    share: float
    unweighted_share: float
    se: float
    low: float
    high: float
    raked: float | None


class Gap(NamedTuple):
    distance: float
    variable: str
    level: str
    other: str


class Result(NamedTuple):
    """Hold the figures of one item.

    `moved` is the share of the answers that weighting took from some options to others.
    """

    number: int
    item: DatasetItem
    options: list[Option]
    n: int
    effective_n: float
    error_bound: float
    moved: float
    moved_by_exclusions: float
    gap: Gap | None


class Group(NamedTuple):
    level: str
    n: int
    shares: list[float]


class Contrast(NamedTuple):
    result: Result
    gap: Gap
    groups: list[Group]


def results_of(run: Weighing) -> tuple[list[Result], dict[str, list[Contrast]]]:
    """Return every item's figures, and by variable the items on which its levels differ most."""
    if not (run.responses and run.estimates):
        return [], {}
    gaps = [_widest_gaps(breakdown, run.responses.answers) for breakdown in run.breakdowns]
    results = list(_results(run, gaps))
    contrasts = {
        breakdown.grouping.variable: list(
            _contrasts(breakdown, own, results, run.responses.answers)
        )
        for breakdown, own in zip(run.breakdowns, gaps, strict=True)
        if not breakdown.grouping.is_named_group
    }
    return results, contrasts


def _results(run: Weighing, gaps: list[dict[int, Gap]]) -> Iterator[Result]:
    assert run.responses
    assert run.estimates
    answers, found = run.responses.answers, run.estimates
    columns = {name: values.tolist() for name, values in vars(found).items()}
    raked = [None] * answers.width if run.raked is None else answers.shares(run.raked).tolist()
    figures = [*(columns[name] for name in Option._fields[1:-1]), raked]
    moved = answers.moved(found.share, found.unweighted_share).tolist()
    lost = run.moved_by_exclusions()
    for index, (item, own) in enumerate(run.item_columns()):
        yield Result(
            number=index + 1,
            item=item,
            options=list(map(Option, item.options, *(column[own] for column in figures))),
            n=columns["n"][own.start],
            effective_n=columns["effective_n"][own.start],
            error_bound=columns["error_bound"][own.start],
            moved=moved[index],
            moved_by_exclusions=0 if lost is None else float(lost[index]),
            gap=max((each[index] for each in gaps if index in each), default=None),
        )


def _widest_gaps(breakdown: Breakdown, answers: Answers) -> dict[int, Gap]:
    """By item. Small subgroups are passed over, since chance alone sets them far apart."""
    large = [found.effective_n[answers.starts] >= FEW_PEOPLE for found in breakdown.estimates]
    widest, pair = np.full(len(answers.starts), -1.0), np.zeros((len(answers.starts), 2), int)
    for a, b, distance in breakdown.pairs(answers):
        wider = large[a] & large[b] & (distance > widest)
        widest[wider], pair[wider] = distance[wider], (a, b)
    variable, levels = breakdown.grouping.variable, breakdown.grouping.levels
    return {
        index: Gap(float(widest[index]), variable, *(levels[code] for code in pair[index]))
        for index in np.flatnonzero(widest >= 0).tolist()
    }


def _contrasts(
    breakdown: Breakdown, gaps: dict[int, Gap], results: list[Result], answers: Answers
) -> Iterator[Contrast]:
    for index in sorted(gaps, key=gaps.__getitem__, reverse=True)[:MOST_APART]:
        start = answers.starts[index]
        own = slice(start, start + answers.option_counts[index])
        groups = [
            Group(level, int(found.n[start]), found.share[own].tolist())
            for level, found in zip(breakdown.grouping.levels, breakdown.estimates, strict=True)
            if found.effective_n[start] >= FEW_PEOPLE
        ]
        yield Contrast(results[index], gaps[index], groups)
