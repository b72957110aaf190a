"""Draw bootstrap replicate weights, for standard errors of anything that a researcher computes."""

from collections.abc import Sequence

import numpy as np

from tabular.errors import InputError
from weighting.calibration.margins import Margin
from weighting.calibration.raking import Unreachable
from weighting.calibration.weights import solve
from weighting.estimation.variance import Design
from weighting.run_options import Options

MAX_CELLS = 100_000_000


def replicate(
    margins: Sequence[Margin], design: Design, options: Options
) -> tuple[np.ndarray, list[str]]:
    """Return weights as respondents × replicates, each calibrated afresh, and warnings.

    Each of the n clusters gets a Dirichlet multiplier (Rubin's Bayesian bootstrap). Unlike
    resampling, that never empties a thin level. With the shape (n − 2)/n, a total's variance over
    replicates is n/(n−1)·Σ(u − ū)², as in the linearisation.
    """
    people = len(design.base)
    units = np.arange(people) if design.clusters is None else design.clusters
    n = int(units.max()) + 1
    if n < 3:
        raise InputError("Replicate weights need at least three respondents or clusters.")
    if people * options.replicates > MAX_CELLS:
        raise InputError(
            f"{options.replicates} replicates of {people:,} respondents are over the limit of "
            f"{MAX_CELLS:,} weights: ask for fewer."
        )
    rng = np.random.default_rng(options.seed)
    weights, unbounded = np.empty((people, options.replicates), order="F"), 0
    for number in range(options.replicates):
        multipliers = np.maximum(rng.gamma((n - 2) / n, size=n), 1e-6)[units]
        try:
            weights[:, number] = solve(margins, design.base, options, multipliers)
        except Unreachable:
            weights[:, number] = _without_bounds(margins, design.base * multipliers)
            unbounded += 1
    if not unbounded:
        return weights, []
    limits = "limits on the weights" if options.trim else "bounds"
    return weights, [
        f"{unbounded} of the {options.replicates} replicates could not meet the targets within the "
        f"{limits}, and were raked without them."
    ]


def _without_bounds(margins: Sequence[Margin], base: np.ndarray) -> np.ndarray:
    try:
        return solve(margins, base, Options())
    except Unreachable:
        raise InputError(
            "A replicate cannot meet the targets, which this sample only just meets: merge levels."
        ) from None
