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

    Their degrees of freedom are the design's, however many there are.
    """
    people = len(design.base)
    if people < 2:
        raise InputError("Replicate weights need at least two respondents.")
    if people * options.replicates > MAX_CELLS:
        raise InputError(
            f"{options.replicates} replicates of {people:,} respondents are over the limit of "
            f"{MAX_CELLS:,} weights: ask for fewer."
        )
    rng = np.random.default_rng(options.seed)
    weights, unbounded = np.empty((people, options.replicates), order="F"), 0
    for number in range(options.replicates):
        multipliers = _multipliers(design, rng)[design.units]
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


def _multipliers(design: Design, rng: np.random.Generator) -> np.ndarray:
    """Draw a factor for each sampling unit, with a mean of 1 in every stratum.

    The n units of a stratum get Dirichlet multipliers (Rubin's Bayesian bootstrap). With the shape
    (n − 2)/n, a total's variance over replicates is n/(n−1)·Σ(u − ū)², as in the linearisation. For
    two units that shape is 0, and its limit gives all the weight to one of them. No factor is quite
    zero, so a thin level is never emptied.
    """
    stratum = design.stratum_of_unit
    n = design.units_in_stratum[stratum]
    draws = rng.gamma((n - 2) / n)
    paired = np.flatnonzero(n == 2)
    pairs = paired[stratum[paired].argsort(kind="stable")].reshape(-1, 2)
    draws[pairs[np.arange(len(pairs)), rng.integers(2, size=len(pairs))]] = 1
    return np.maximum(n * draws / np.bincount(stratum, draws)[stratum], 1e-6)


def _without_bounds(margins: Sequence[Margin], base: np.ndarray) -> np.ndarray:
    try:
        return solve(margins, base, Options())
    except Unreachable:
        raise InputError(
            "A replicate cannot meet the targets, which this sample only just meets: merge levels."
        ) from None
