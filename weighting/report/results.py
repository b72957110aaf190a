"""Work out what the report says of each item."""

from collections.abc import Iterator
from typing import NamedTuple

from weighting.dataset import DatasetItem
from weighting.report.figure_cells import figure_cells
from weighting.report.means import Stated, item_figures
from weighting.result import Weighing


class Option(NamedTuple):
    """Hold the figures of one option. `cells` is the markup of them all, for its table."""

    label: str
    share: float
    unweighted_share: float
    cells: str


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
    cells = figure_cells(found, None if run.raked is None else answers.shares(run.raked))
    labels = (label for item in run.responses.items for label in item.options)
    options = list(
        map(Option, labels, found.share.tolist(), found.unweighted_share.tolist(), cells)
    )
    n, sizes, bounds = (
        each[answers.starts].tolist() for each in (found.n, found.effective_n, found.error_bound)
    )
    moved = answers.moved(found.share, found.unweighted_share).tolist()
    lost, means = run.moved_by_exclusions(), item_figures(run)
    for index, (item, own) in enumerate(run.item_columns()):
        yield Result(
            number=index + 1,
            item=item,
            options=options[own],
            n=n[index],
            effective_n=sizes[index],
            error_bound=bounds[index],
            moved=moved[index],
            moved_by_exclusions=0 if lost is None else float(lost[index]),
            means=means[index],
        )
