"""Give means, and contrasts of two means, their standard errors, intervals and tests."""

from dataclasses import dataclass

import numpy as np

from weighting.estimation.degrees_of_freedom import Support, support
from weighting.estimation.variance import Design, Influence, Residuals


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


def uncertainty(
    design: Design,
    influence: Influence,
    weights: np.ndarray | None = None,
    second: np.ndarray | None = None,
) -> Uncertainty:
    """Return the standard errors of some statistics, with what their intervals and tests need.

    Args:
        design: The design of the whole sample, also for a statistic of one group.
        influence: An entry for every answer that counts, even where its z is zero.
        weights: Each entry's weight in its mean, on any scale. By default it is its respondent's.
        second: For a contrast, which entries are of the group that is subtracted.
    """
    found = support(
        design, influence.respondent, influence.column, influence.width, weights, second
    )
    residuals = Residuals(design, influence)
    variance = residuals.variance()
    if found.is_lone.any():
        variance = np.where(found.is_lone, residuals.variance(clustered=False), variance)
    return Uncertainty(np.where(np.isnan(found.df), np.nan, np.sqrt(variance)), found)
