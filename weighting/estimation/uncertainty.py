"""Give means, and contrasts of two means, their standard errors, intervals and tests."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from weighting.estimation.degrees_of_freedom import Side, Support, support
from weighting.estimation.variance import Influence, InfluenceSums, variance


class _Entries(InfluenceSums, Protocol):
    def at(self, rows: np.ndarray) -> np.ndarray:
        """Return the z of some entries."""


@dataclass(frozen=True)
class Uncertainty:
    """Hold each statistic's linearised standard error, with NaN where too few people answered."""

    se: np.ndarray
    support: Support

    @property
    def half_width(self) -> np.ndarray:
        """Return the distance from each estimate to either end of its 95% interval."""
        return self.support.half_width(self.se)

    def p_value(self, estimate: np.ndarray) -> np.ndarray:
        """Return the two-sided p of each estimate against zero."""
        return self.support.p_value(estimate, self.se)


def uncertainty(influence: _Entries, *sides: np.ndarray | Side) -> Uncertainty:
    """Return the standard errors of some statistics, with what their intervals and tests need.

    Args:
        influence: An entry for every answer that counts, even where its z is zero.
        sides: Each entry's weight in its mean, as `support` takes them.
    """
    found, spread = support(influence.layout, *sides), variance(influence)
    if found.is_lone.any():
        theirs, rows = influence.layout.unclustered(found.is_lone)
        spread = np.where(found.is_lone, variance(Influence(theirs, influence.at(rows))), spread)
    return Uncertainty(np.where(np.isnan(found.df), np.nan, np.sqrt(spread)), found)
