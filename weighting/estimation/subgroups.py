"""Estimate every item's shares within each level of a variable, and how far the levels differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from tabular.errors import InputError
from tabular.table import Table
from weighting.calibration.margins import is_blank, spellings_of
from weighting.estimation.answers import Answers
from weighting.estimation.shared_bound import shared_bound
from weighting.estimation.shares import Estimates, estimate
from weighting.estimation.variance import Design
from weighting.inputs.targets import level_key

MAX_LEVELS = 60


@dataclass(frozen=True)
class Grouping:
    """Divide the respondents by one variable.

    `codes` place each respondent in `levels`, with −1 for a blank.
    """

    variable: str
    levels: list[str]
    codes: np.ndarray

    @property
    def is_named_group(self) -> bool:
        return self.levels == [self.variable]


@dataclass(frozen=True)
class Breakdown:
    grouping: Grouping
    estimates: list[Estimates]  # of each level
    shared_errors: list[float]

    def pairs(self, answers: Answers) -> Iterator[tuple[int, int, np.ndarray]]:
        """Yield each pair of levels, with their distance on every item."""
        for a, b in combinations(range(len(self.estimates)), 2):
            yield a, b, hellinger(answers, self.estimates[a].share, self.estimates[b].share)


def grouping_of(variable: str, table: Table, known: Sequence[str] = ()) -> Grouping:
    """Group the respondents by a column, or by several as in `age:sex`.

    Levels that are `known`, from the targets or a study, keep their order and spelling.
    """
    names = [variable] if table.find(variable) else variable.split(":")
    cells = table.frame[[table.column(name.strip()).name for name in names]]
    pattern, examples = spellings_of(cells)
    spelled = {level_key(level): level for level in known}
    keys = []
    for parts in examples.itertuples(index=False, name=None):
        key = level_key(":".join(parts))
        keys.append(key if key in spelled or not is_blank(parts) else "")
        spelled.setdefault(keys[-1], ":".join(parts))
    used, listed_first = set(keys) - {""}, list(dict.fromkeys(map(level_key, known)))
    order = [key for key in listed_first if key in used] + sorted(used - set(listed_first))
    if len(order) > MAX_LEVELS:
        raise InputError(
            f"{variable} has {len(order):,} levels in {table.name}, and subgroups may have "
            f"{MAX_LEVELS}: put them into bands."
        )
    codes = np.array([order.index(key) if key else -1 for key in keys])[pattern]
    return Grouping(":".join(cells.columns), [spelled[key] for key in order], codes)


def break_down(grouping: Grouping, answers: Answers, design: Design) -> Breakdown:
    """Estimate the shares within each level, as domains.

    People outside a level count as not asked, and stay in the design.
    """
    codes = grouping.codes.astype(np.int8)[answers.respondent]
    levels = (np.flatnonzero(codes == code) for code in range(len(grouping.levels)))
    errors = [shared_bound(design, grouping.codes == code) for code in range(len(grouping.levels))]
    return Breakdown(grouping, [estimate(answers.take(own), design) for own in levels], errors)


def hellinger(answers: Answers, shares: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return the Hellinger distance √(1 − Σ√(p·q)) for each item.

    It is worked out in a form that gives exactly 0 for equal shares.
    """
    return np.sqrt(answers.per_item((np.sqrt(shares) - np.sqrt(others)) ** 2) / 2)
