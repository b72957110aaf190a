"""Work out what the report says of each item."""

from collections.abc import Iterator
from typing import NamedTuple

from weighting.dataset import DatasetItem
from weighting.report.means import Stated, item_figures
from weighting.result import Weighing


class Option(NamedTuple):
    """Hold the figures of one option. `raked` is None unless the run's method is KorNAT's."""

    label: str
    share: float
    unweighted_share: float
    se: float
    low: float
    high: float
    raked: float | None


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
    means: list[Stated]


def results_of(run: Weighing) -> Iterator[Result]:
    """Yield every item's figures."""
    if not (run.responses and run.estimates):
        return
    answers, found = run.responses.answers, run.estimates
    columns = {name: values.tolist() for name, values in vars(found).items()}
    raked = [None] * answers.width if run.raked is None else answers.shares(run.raked).tolist()
    figures = [*(columns[name] for name in Option._fields[1:-1]), raked]
    moved = answers.moved(found.share, found.unweighted_share).tolist()
    lost, means = run.moved_by_exclusions(), item_figures(run)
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
            means=means[index],
        )
