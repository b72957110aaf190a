"""Explain why a pair of bounds is too tight, and which would do."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from tabular.messages import quoted
from weighting.calibration.margins import Margin, indicators_of
from weighting.calibration.raking import consistent_targets

MOST_NAMED = 4


def explain(margins: Sequence[Margin], base: np.ndarray, low: float, high: float) -> str:
    """Say which levels the bounds cannot meet, and which wider bounds would do.

    The targets must be reachable without bounds.
    """
    names = [f"{m.variable} {quoted(level)}" for m in margins for level in m.levels]
    shares = np.concatenate([margin.shares for margin in margins])
    needed = shares / (indicators_of(margins).totals(base) / base.sum())
    excess = np.maximum((needed - 1) / (high - 1), (1 - needed) / (1 - low))
    stretch, pressure = _least_stretch(margins, base, shares, low, high)
    if excess.max() >= 1:
        worst = excess.argmax()
        cause = (
            f"{names[worst]} needs its base weights multiplied by {needed[worst]:.2f} on average"
        )
    else:
        hardest = np.argsort(-pressure, kind="stable")[:MOST_NAMED]
        named = [names[index] for index in hardest if pressure[index] > 1e-6 * pressure.max()]
        cause = f"no factors within them meet {' and '.join(named)} together"
    # A little room, since the logit curve never quite reaches its bounds.
    stretch = max(stretch, 1) * 1.02
    wider_low = max(math.floor(100 * (1 - stretch * (1 - low))) / 100, 0)
    wider_high = math.ceil(100 * (1 + stretch * (high - 1))) / 100
    return (
        f"The bounds {low:g} to {high:g} are too tight: {cause}, so widen them to "
        f"{wider_low:g} to {wider_high:g} or more, or merge levels."
    )


def _least_stretch(
    margins: Sequence[Margin], base: np.ndarray, shares: np.ndarray, low: float, high: float
) -> tuple[float, np.ndarray]:
    """The least s for which factors g ≥ 0 from 1 − s(1−L) to 1 + s(U−1) meet the targets.

    Also how hard each level's target presses on s: its dual value, against its margin's median.
    """
    patterns, pattern = indicators_of(margins).distinct()
    mass = np.bincount(pattern, base) / base.sum()
    count, each = len(mass), sparse.eye_array(len(mass))
    totals = sparse.vstack(
        [
            sparse.coo_array((mass, (codes, np.arange(count))), shape=(size, count + 1))
            for codes, size in zip(patterns.codes, patterns.sizes, strict=True)
        ]
    )
    ones = np.ones((count, 1))
    solved = linprog(
        np.r_[np.zeros(count), 1],
        A_ub=sparse.block_array([[each, (1 - high) * ones], [-each, (low - 1) * ones]]),
        b_ub=np.repeat([1, -1], count),
        A_eq=totals,
        b_eq=consistent_targets(patterns.basis(), shares),
        method="highs-ipm",
    )
    duals = solved.eqlin.marginals
    centred = [duals[block] - np.median(duals[block]) for block in patterns.blocks]
    return solved.fun, np.abs(np.concatenate(centred))
