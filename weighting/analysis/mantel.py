"""The Mantel-Haenszel test for many items at once, and the ETS classes (Holland and Wainer)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

DELTA_PER_LOGIT = -2.35
LEVEL = 0.05


@dataclass(frozen=True)
class MantelHaenszel:
    """One entry per item; NaN where no stratum holds both groups and both outcomes."""

    odds_ratio: np.ndarray
    chi2: np.ndarray
    p: np.ndarray
    delta: np.ndarray
    delta_se: np.ndarray

    @property
    def ets_class(self) -> np.ndarray:
        """An infinite delta has no standard error, so it reaches B at most."""
        size = np.abs(self.delta)
        is_negligible = (size < 1) | (self.p >= LEVEL)
        is_large = (size >= 1.5) & (size - 1 > 1.645 * self.delta_se)
        return np.select([np.isnan(self.p), is_negligible, is_large], ["", "A", "C"], "B")


@np.errstate(divide="ignore", invalid="ignore")
def mantel_haenszel(counts: np.ndarray) -> MantelHaenszel:
    """`counts` is (reference, focal) × (wrong, right) × items × strata.

    The odds ratio is reference over focal, and its variance is Robins, Breslow and Greenland's.
    """
    (b, a), (d, c) = counts * (counts.sum((0, 1)) > 1).astype(float)
    n = np.maximum(a + b + c + d, 2)  # an empty stratum adds nothing to any sum
    deviation = np.abs((a - (a + b) * (a + c) / n).sum(1))
    variance = ((a + b) * (c + d) * (a + c) * (b + d) / (n**2 * (n - 1))).sum(1)
    # Rounding must not decide whether a deviation of exactly a half is corrected.
    corrected = deviation - 0.5 * (deviation > 0.5 - 1e-9)
    chi2 = corrected**2 / np.where(variance > 0, variance, np.nan)
    r, s, agreeing = a * d / n, b * c / n, (a + d) / n
    above, below = r.sum(1), s.sum(1)
    log_variance = (
        (agreeing * r).sum(1) / above**2
        + (agreeing * s + (1 - agreeing) * r).sum(1) / (above * below)
        + ((1 - agreeing) * s).sum(1) / below**2
    ) / 2
    return MantelHaenszel(
        odds_ratio=above / below,
        chi2=chi2,
        p=chdtrc(1, chi2),
        delta=DELTA_PER_LOGIT * np.log(above / below) + 0.0,  # never minus zero
        delta_se=-DELTA_PER_LOGIT * np.sqrt(log_variance),
    )
