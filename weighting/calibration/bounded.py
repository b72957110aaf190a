"""Calibrate with bounds on g, the factor on each base weight (Deville and Särndal, 1992)."""

from dataclasses import dataclass

import numpy as np

from weighting.calibration.indicators import Indicators
from weighting.calibration.raking import LEAST_FACTOR, Unreachable, consistent_targets

MAX_STEPS = 200
MAX_HALVINGS = 60
MET = 1e-13


@dataclass(frozen=True)
class Clipped:
    """Give the factor of bounded raking: g = exp(u), clipped to the bounds."""

    low: float
    high: float

    def __call__(self, u: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """g and its slope."""
        free = np.exp(np.minimum(u, 700))
        g = np.clip(free, self.low, self.high)
        return g, np.where(g == free, g, 0)


@dataclass(frozen=True)
class Logit:
    """Give the factor of Deville and Särndal's logit method.

    With the bounds L and U, g = (L(U−1) + U(1−L)·e) / (U−1 + (1−L)·e), where e = exp(A·u) and A =
    (U−L)/((U−1)(1−L)).
    """

    low: float
    high: float

    def __call__(self, u: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        span, below, above = self.high - self.low, 1 - self.low, self.high - 1
        steepness = span / (above * below)
        # The same curve as a logistic one, which cannot overflow.
        part = (1 + np.tanh((steepness * u + np.log(below / above)) / 2)) / 2
        return self.low + span * part, span * steepness * part * (1 - part)


Curve = Clipped | Logit


@dataclass(frozen=True)
class Capped:
    """Give the factor of another curve, held under a ceiling of each row's own."""

    curve: Curve
    ceilings: np.ndarray

    @property
    def low(self) -> np.ndarray:
        return np.minimum(self.curve.low, self.ceilings)

    @property
    def high(self) -> np.ndarray:
        return np.minimum(self.curve.high, self.ceilings)

    def __call__(self, u: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        g, slope = self.curve(u)
        return np.minimum(g, self.ceilings), np.where(g < self.ceilings, slope, 0)


def calibrate_within(
    indicators: Indicators, base: np.ndarray, shares: np.ndarray, curve: Curve
) -> np.ndarray:
    """Return weights w = d·g(xλ) of mean 1 that meet the shares, or raise `Unreachable`."""
    patterns, pattern = indicators.distinct()
    factors = factors_within(patterns, np.bincount(pattern, base) / base.sum(), shares, curve)
    return base * factors[pattern] / base.mean()


def factors_within(
    patterns: Indicators, mass: np.ndarray, shares: np.ndarray, curve: Curve | Capped
) -> np.ndarray:
    """Return the factor g(xλ) of each row, whose share of the base weights is its `mass`.

    The gap between margins and targets is the gradient of a convex function of λ, which Newton's
    method minimises. People at a bound add no curvature, so each step is damped by the gap's size.
    """
    basis = patterns.basis()
    targets = consistent_targets(basis, shares)
    u = np.zeros(len(mass))
    for _ in range(MAX_STEPS):
        g, slope = curve(u)
        gap = targets - patterns.totals(mass * g)
        if (missed := np.abs(gap).max()) < MET:
            if g.min() < LEAST_FACTOR:
                break
            return g
        gram = patterns.gram(mass * (slope + max(0.01 * missed, 1e-12)))
        try:
            step = basis @ np.linalg.solve(basis.T @ gram @ basis, basis.T @ gap)
        except np.linalg.LinAlgError:
            break
        change = patterns.times(step)
        # If even the extreme factors fall short in this direction, no factors meet the targets.
        reach = mass @ (change * np.where(change > 0, curve.high, curve.low))
        if reach < targets @ step - 1e-9 * np.abs(change).max():
            break
        u = u + change * _step_length(curve, u, change, mass, g, gap @ step)
    raise Unreachable


def _step_length(
    curve: Curve | Capped,
    u: np.ndarray,
    change: np.ndarray,
    mass: np.ndarray,
    g: np.ndarray,
    descent: float,
) -> float:
    """Halve the step until the objective is still falling, or nearly so, at its end."""
    length = 1.0
    for _ in range(MAX_HALVINGS):
        if (mass * (curve(u + length * change)[0] - g)) @ change <= 1.25 * descent:
            break
        length /= 2
    return length
