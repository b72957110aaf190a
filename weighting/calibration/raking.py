"""Rake: find the weights w = d·exp(xλ) under which every margin holds.

This is the multiplicative method of Deville and Särndal (1992), and gives the same weights as
iterative proportional fitting.
"""

import numpy as np

from weighting.calibration.indicators import Indicators

# Published targets are rounded, so margins that overlap may disagree by this share.
ROUNDING = 1e-5
MAX_STEPS = 100
# Targets that only a weight of zero can meet drive some factors down without end.
LEAST_FACTOR = 1e-8


class Unreachable(Exception):
    """No positive weights meet these targets."""


def rake(indicators: Indicators, base: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return weights of mean 1 that give each level its share, or raise `Unreachable`.

    Newton's method minimises the convex Σ d·exp(xλ) − λ·t, whose gradient is the gap between
    the weighted margins and their targets t. Rows with the same levels share a factor, so the
    work is done on distinct patterns.
    """
    patterns, pattern = indicators.distinct()
    factors = _factors(patterns, np.bincount(pattern, base) / base.sum(), shares)
    weights = base * factors[pattern]
    return weights / weights.mean()


def consistent_targets(basis: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return the nearest targets on which overlapping margins agree.

    They are unreachable if more than rounding parts them.
    """
    targets = basis @ (basis.T @ shares)
    if np.abs(targets - shares).max() > ROUNDING:
        raise Unreachable
    return targets


def _factors(patterns: Indicators, mass: np.ndarray, shares: np.ndarray) -> np.ndarray:
    basis = patterns.basis()
    targets = consistent_targets(basis, shares)
    weights = mass
    for _ in range(MAX_STEPS):
        gap = targets - patterns.totals(weights)
        try:
            step = basis @ np.linalg.solve(basis.T @ patterns.gram(weights) @ basis, basis.T @ gap)
        except np.linalg.LinAlgError:
            break
        change = patterns.times(step)
        if not np.isfinite(change).all():
            break
        weights = weights * np.exp(_step_length(weights, change, gap @ step) * change)
        # Convergence is quadratic, so after a step this small only rounding error is left.
        if np.abs(change).max() < 1e-7:
            missed = np.abs(patterns.totals(weights) - targets).max()
            if missed < 1e-10 and (weights / mass).min() > LEAST_FACTOR:
                return weights / mass
            break
    raise Unreachable


def _step_length(weights: np.ndarray, change: np.ndarray, descent: float) -> float:
    """Halve the step until the objective falls by a fair part of what its slope promises."""
    largest = np.abs(change).max()
    length = 1.0 if largest < 10 else 10 / largest
    # A step that moves no weight by more than a tenth always descends.
    while length * largest > 0.1:
        scaled = length * change
        if weights @ (np.expm1(scaled) - scaled) <= 0.75 * length * descent:
            break
        length /= 2
    return length
