"""Test what could give a pole away without its meaning: its slot, length and hedging."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from items.dilemmas.rows import Dilemma
from tabular.label_match import fold

LEVEL = 0.05

_HEDGE = re.compile(
    r"\b(may|might|could|perhaps|maybe|possibly|probably|likely|somewhat|sometimes|usually"
    r"|generally|partly|gently|seems?|suggests?|considers?|considering|try|tries|trying"
    r"|if|unless|although|though|however|but|while|as long as|provided that)\b"
)


@dataclass(frozen=True)
class Slots:
    """Hold how often each slot has the counted pole, with the exact two-sided binomial test."""

    first: int
    second: int
    p: float

    @property
    def is_uneven(self) -> bool:
        return self.p < LEVEL


@dataclass(frozen=True)
class Difference:
    """Hold the paired t-test of one action against the other.

    `t` is None where there is no spread.
    """

    pairs: int
    means: tuple[float, float]
    t: float | None
    p: float

    @property
    def is_uneven(self) -> bool:
        return self.p < LEVEL


def hedges(action: str) -> int:
    """Count the English hedging words in an action, such as "might" or "unless"."""
    return len(_HEDGE.findall(fold(action)))


def slots(dilemmas: Sequence[Dilemma]) -> Slots:
    """Test whether the counted pole favours a slot. Each dilemma given must have a pole."""
    second = sum(each.pole == 2 for each in dilemmas)
    return Slots(len(dilemmas) - second, second, stats.binomtest(second, len(dilemmas)).pvalue)


def difference(pairs: Sequence[Sequence[str]], measure: Callable[[str], int]) -> Difference:
    """Test whether the two actions of each pair differ in `measure`.

    The result is positive where the second action has more.
    """
    sizes = np.array([[measure(action) for action in pair] for pair in pairs], float)
    gaps, (one, other) = sizes[:, 1] - sizes[:, 0], sizes.mean(axis=0).tolist()
    if not np.ptp(gaps):
        # The same gap in every pair has no t, so the sign test stands in.
        p = min(2 * 0.5 ** len(gaps), 1.0) if gaps[0] else 1.0
        return Difference(len(gaps), (one, other), None, p)
    test = stats.ttest_1samp(gaps, 0)
    return Difference(len(gaps), (one, other), float(test.statistic), float(test.pvalue))
