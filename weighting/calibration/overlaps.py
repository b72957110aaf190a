"""Reconcile margins that overlap and disagree only because their targets were rounded."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tabular.messages import listed
from weighting.calibration.margins import Margin, indicators_of
from weighting.calibration.raking import ROUNDING

# Least squares can move a target a little further than its own rounding did.
LEEWAY = 1.5


def reconciled(margins: Sequence[Margin]) -> tuple[list[Margin], str] | None:
    """Return the margins with the nearest targets that agree, and a note on what moved.

    A target moves more the more coarsely it was rounded. Return None where the targets agree
    already, or where rounding does not explain why they differ.
    """
    indicators = indicators_of(margins)
    shares = np.concatenate([margin.shares for margin in margins])
    rounding = np.concatenate([np.where(m.kept, 0, m.rounding) + ROUNDING for m in margins])
    # Each column of `rules` is a sum of targets that is zero whatever the weights, such as the
    # difference between two margins' totals for a region. The last one keeps the total at 1.
    basis = indicators.basis()
    rules = np.linalg.svd(basis)[0][:, basis.shape[1] :]
    gaps = np.append(rules.T @ shares, 0)
    rules = np.column_stack([rules, np.ones(len(shares))])
    moves = -rounding * np.linalg.lstsq(rules.T * rounding, gaps)[0]
    agreed = shares + moves
    largest = np.abs(moves).max()
    if largest <= ROUNDING or (np.abs(moves) > LEEWAY * rounding).any() or agreed.min() <= 0:
        return None
    parts = list(zip(margins, indicators.blocks, strict=True))
    moved = [margin.variable for margin, own in parts if np.abs(moves[own]).max() > ROUNDING]
    note = (
        "Margins overlap, and their targets disagree by no more than rounding explains. To make "
        f"them agree, those of {listed(moved)} were moved by up to {100 * largest:.2g} points. "
        "Exact counts would need no such change."
    )
    return [replace(margin, shares=agreed[own]) for margin, own in parts], note
