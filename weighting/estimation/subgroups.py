"""Estimate every item's shares within each level of a variable, and how far the levels differ."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from tabular.errors import InputError
from tabular.table import Table
from weighting.calibration.margins import is_blank, spellings_of
from weighting.dataset import DatasetItem
from weighting.estimation.answers import Answers
from weighting.estimation.shared_bound import shared_bound
from weighting.estimation.shares import Estimates, estimate_among
from weighting.estimation.variance import Design
from weighting.inputs.codes import code_number
from weighting.inputs.targets import level_key

MAX_LEVELS = 60


@dataclass(frozen=True)
class Grouping:
    """Divide the respondents by one variable.

    `codes` place each respondent in `levels`, with −1 for a blank. Where they are grouped by their
    answer to an item, `item` is its position.
    """

    variable: str
    levels: list[str]
    codes: np.ndarray
    item: int | None = None

    @property
    def is_named_group(self) -> bool:
        return self.item is None and self.levels == [self.variable]

    def follows_from(self, cells: pd.Series) -> bool:
        """Say whether a column's text gives the level of everyone who has one."""
        has_level = self.codes >= 0
        by_text = pd.Series(self.codes[has_level]).groupby(cells.to_numpy()[has_level])
        return bool((by_text.nunique() == 1).all())


@dataclass(frozen=True)
class Breakdown:
    grouping: Grouping
    estimates: list[Estimates]  # of each level
    shared_errors: list[float]

    def pairs(self, answers: Answers) -> Iterator[tuple[int, int, np.ndarray]]:
        """Yield each pair of levels, with their distance on every item."""
        for a, b in combinations(range(len(self.estimates)), 2):
            yield a, b, hellinger(answers, self.estimates[a].share, self.estimates[b].share)


def grouping_of(
    variable: str,
    table: Table,
    known: Sequence[str] = (),
    code_order: Mapping[str, Sequence[str]] | None = None,
) -> Grouping:
    """Group the respondents by a column, or by several as in `age:sex`.

    Levels that are `known`, from the targets or a study, keep their order and spelling. The rest
    follow their column's `code_order`, or else numbers come first, by size.
    """
    names = [variable] if table.find(variable) else variable.split(":")
    cells = table.frame[[table.column(name.strip()).name for name in names]]
    pattern, examples = spellings_of(cells)
    spelled = {level_key(level): level for level in known}
    orders = [(code_order or {}).get(column, ()) for column in cells.columns]
    places = [{level_key(level): at for at, level in enumerate(own)} for own in orders]
    keys, ranks = [], {}
    for parts in examples.itertuples(index=False, name=None):
        key = level_key(":".join(parts))
        keys.append(key if key in spelled or not is_blank(parts) else "")
        spelled.setdefault(keys[-1], ":".join(parts))
        ranks[key] = list(map(_rank, parts, places))
    used, listed_first = set(keys) - {""}, list(dict.fromkeys(map(level_key, known)))
    rest = sorted(used - set(listed_first), key=ranks.__getitem__)
    order = [key for key in listed_first if key in used] + rest
    _refuse_many(variable, len(order), f"levels in {table.name}")
    codes = np.array([order.index(key) if key else -1 for key in keys])[pattern]
    return Grouping(":".join(cells.columns), [spelled[key] for key in order], codes)


def _rank(level: str, places: Mapping[str, int]) -> tuple[int, bool, float, str]:
    key, number = level_key(level), code_number(level)
    return places.get(key, len(places)), number is None, number or 0, key


def grouping_by_answer(place: int, item: DatasetItem, answers: Answers, people: int) -> Grouping:
    """Group the `people` by the option that they chose of the item at this place."""
    own = answers.take(answers.item == place)
    chosen, level = np.unique(own.column - answers.starts[place], return_inverse=True)
    _refuse_many(item.item_id, len(chosen), "options that people chose")
    codes = np.full(people, -1)
    codes[own.respondent] = level
    labels = [item.options[option] for option in chosen]
    if len(set(labels)) < len(labels):
        labels = [f"{option + 1}. {item.options[option]}" for option in chosen]
    return Grouping(item.item_id, labels, codes, place)


def _refuse_many(variable: str, count: int, levels: str) -> None:
    if count > MAX_LEVELS:
        raise InputError(
            f"{variable} has {count:,} {levels}, and subgroups may have {MAX_LEVELS}: put them "
            "into bands."
        )


def break_down(grouping: Grouping, answers: Answers, design: Design) -> Breakdown:
    """Estimate the shares within each level, as domains.

    People outside a level count as not asked, and stay in the design. An item by which people
    are grouped has no shares within its own groups.
    """
    if grouping.item is not None:
        answers = answers.take(answers.item != grouping.item)
    levels = [grouping.codes == code for code in range(len(grouping.levels))]
    estimates = [estimate_among(members, answers, design) for members in levels]
    return Breakdown(grouping, estimates, [shared_bound(design, members) for members in levels])


def hellinger(answers: Answers, shares: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return the Hellinger distance √(1 − Σ√(p·q)) for each item.

    It is worked out in a form that gives exactly 0 for equal shares.
    """
    return np.sqrt(answers.per_item((np.sqrt(shares) - np.sqrt(others)) ** 2) / 2)
