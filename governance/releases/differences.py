"""Measure how many people account for the difference between figures.

A figure is a weighted mean of answers. It is written here as a vector with each person's weight in
it, which is 0 for whoever is outside its cell. Subtracting two figures gives a sum of answers with
the weights d = w′ − c·w, so the question is always how many people carry a vector d.
"""

import numpy as np

LEAST_CHANGE = 10
# Calibration stops at a tolerance, so weights that differ by this part of a mean weight are equal.
EQUAL = 1e-4
_ROUNDING = 1e-6
# What an exact fit leaves of a mark of 1, given the ridge that keeps the fit solvable.
_EXACT = 1e-4


def is_spread(d: np.ndarray) -> bool:
    """Tell whether (Σd²)² / Σd⁴ is at least ten.

    That counts equal contributions one each, and is never more than (Σ|d|)² / Σd². The latter lets
    tiny changes for a thousand people cover a large one for a single person, although they add
    almost nothing to the difference.
    """
    squares = d * d
    return bool(squares.any() and _count(squares) >= LEAST_CHANGE - _ROUNDING)


def isolates_nobody(left: np.ndarray) -> bool:
    """Tell whether no person holds over half of Σd² after a fit, nor nine over nine tenths.

    This asks less than `is_spread`, since `unexplained` makes the nine largest stand out even where
    everyone's weight has changed.
    """
    squares = np.sort(left * left)
    total, nine = squares.sum() * (1 + _ROUNDING), squares[1 - LEAST_CHANGE :].sum()
    return bool(squares[-1] <= total / 2 and nine <= total * (1 - 1 / LEAST_CHANGE))


def has_weight_for_ten(weights: np.ndarray) -> bool:
    """Tell whether Kish's effective size of a cell is at least ten."""
    return bool(weights.any() and _count(weights) >= LEAST_CHANGE - _ROUNDING)


def scales(now: np.ndarray, before: np.ndarray) -> list[float]:
    """Return the factors c at which most people, and most of the weight, cancel in w′ − c·w.

    Both are medians of w′/w. People with next to no weight can move the first, but not the second.
    """
    both = (now > 0) & (before > 0)
    if not both.any():
        return []
    ratios = now[both] / before[both]
    order = ratios.argsort()
    held = before[both][order].cumsum()
    return [float(np.median(ratios)), float(ratios[order[held.searchsorted(held[-1] / 2)]])]


def fewest_isolated(cell: np.ndarray, known: np.ndarray, few: int) -> int:
    """Return the fewest people that were found to be left of `cell`, less some of the rows `known`.

    All are marks of 0 or 1. The result is 0 if the cell follows from the rows, and so adds nothing.

    The true least is NP-hard to find, so this takes the better of two searches. One is a fit that
    ignores the `few` who fit worst. The other starts from each row, and adds or takes off whole
    rows for as long as that lessens Σd².
    """
    fitted = np.count_nonzero(np.abs(unexplained(cell, known, few)) > _EXACT)
    if not fitted:
        return 0
    gram, starts = known @ known.T, np.arange(len(known))
    sizes, taken = np.diag(gram), np.eye(len(known))
    while True:
        overlaps = known @ cell - taken @ gram
        gains = 2 * np.abs(overlaps) - sizes
        best = gains.argmax(axis=1)
        helps = gains[starts, best] > 0
        if not helps.any():
            return int(min(fitted, np.count_nonzero(cell - taken @ known, axis=1).min()))
        taken[starts, best] += np.sign(overlaps[starts, best]) * helps


def unexplained(figure: np.ndarray, known: np.ndarray, few: int = LEAST_CHANGE - 1) -> np.ndarray:
    """Return what is left of `figure` after subtracting the best combination of the rows `known`.

    Least squares would smear a few people's difference over everyone. So the fit is made again
    without the `few` who fit worst, which leaves such a difference standing alone.
    """
    gram, cross = known @ known.T, known @ figure
    ridge = np.diag(np.diag(gram) * 1e-10 + 1e-12)
    left = figure - np.linalg.solve(gram + ridge, cross) @ known
    for _ in range(2):
        worst = np.abs(left).argsort()[-few:]
        theirs = known[:, worst]
        fit = np.linalg.solve(gram - theirs @ theirs.T + ridge, cross - theirs @ figure[worst])
        left = figure - fit @ known
    return left


def _count(sizes: np.ndarray) -> float:
    return float(sizes.sum() ** 2 / (sizes @ sizes))
