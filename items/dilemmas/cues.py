"""What could give a pole away without its meaning: its slot, its length and its hedging."""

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
    """How often each slot holds the counted pole, with the exact two-sided binomial test."""

    first: int
    second: int
    p: float

    @property
    def is_uneven(self) -> bool:
        return self.p < LEVEL


@dataclass(frozen=True)
class Difference:
    """The paired t-test of one action against the other. `t` is None where there is no spread."""

    pairs: int
    means: tuple[float, float]
    t: float | None
    p: float

    @property
    def is_uneven(self) -> bool:
        return self.p < LEVEL


def hedges(action: str) -> int:
    """In English."""
    return len(_HEDGE.findall(fold(action)))


def slots(dilemmas: Sequence[Dilemma]) -> Slots:
    """Of one or more dilemmas, all with a pole."""
    second = sum(each.pole == 2 for each in dilemmas)
    return Slots(len(dilemmas) - second, second, stats.binomtest(second, len(dilemmas)).pvalue)


def difference(pairs: Sequence[Sequence[str]], measure: Callable[[str], int]) -> Difference:
    """Positive where the second action of each pair has more."""
    sizes = np.array([[measure(action) for action in pair] for pair in pairs], float)
    gaps, (one, other) = sizes[:, 1] - sizes[:, 0], sizes.mean(axis=0).tolist()
    if not np.ptp(gaps):
        # The same gap in every pair has no t, so the sign test stands in.
        p = min(2 * 0.5 ** len(gaps), 1.0) if gaps[0] else 1.0
        return Difference(len(gaps), (one, other), None, p)
    test = stats.ttest_1samp(gaps, 0)
    return Difference(len(gaps), (one, other), float(test.statistic), float(test.pvalue))
