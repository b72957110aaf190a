"""Cap the weights themselves, and calibrate the others so that the margins still hold.

The weight is w = min(d·g(xλ), cap). Capping and raking in turn only approaches the cap and the
margins together, where solving for λ meets both.
"""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd

from weighting.calibration.bounded import Capped, Curve, factors_within
from weighting.calibration.indicators import Indicators

# A weight this close to the cap differs from it by rounding error alone.
AT_CAP = 1e-9


def effect_of(cap: float, weights: np.ndarray, untrimmed: np.ndarray) -> dict[str, float]:
    """Say what a cap did, from the weights with it and without it. Both have mean 1."""
    return {
        "cap": cap,
        "capped": int((weights > cap * (1 - AT_CAP)).sum()),
        "max_weight_before": float(untrimmed.max()),
        "design_effect_before": float(np.mean(untrimmed**2)),
    }


def calibrate_under(
    indicators: Indicators, base: np.ndarray, shares: np.ndarray, curve: Curve, caps: np.ndarray
) -> np.ndarray:
    """Return weights of mean 1 that meet the shares and each row's cap, or raise `Unreachable`.

    The cap prevails where a curve's lower bound would hold a weight above it.
    """
    mass = base / base.sum()
    ceilings = caps / (mass * len(base))
    # Rows with the same levels and the same ceiling share a factor.
    codes, distinct = pd.factorize(ceilings)
    alike = Indicators((*indicators.codes, codes), (*indicators.sizes, len(distinct)))
    _, pattern = alike.distinct()
    _, example = np.unique(pattern, return_index=True)
    capped = Capped(curve, ceilings[example])
    factors = factors_within(indicators.take(example), np.bincount(pattern, mass), shares, capped)
    return np.minimum(mass * len(base) * factors[pattern], caps)


def least_cap(works: Callable[[float], bool], too_low: float, enough: float) -> float:
    """Return the least cap, in hundredths, that `works`, by bisection between the two given."""
    low, high = math.floor(100 * too_low), math.ceil(100 * enough * (1 - AT_CAP))
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if works(middle / 100) else (middle, high)
    return high / 100
