"""Apply KorNAT's stratification and sampling adjustments (Lee and others, 2024)."""

from collections.abc import Sequence

import numpy as np

from weighting.calibration.margins import Margin


def person_weights(margins: Sequence[Margin]) -> np.ndarray:
    """Return KorNAT's weights, scaled to mean 1.

    Each is the product over margins of its level's population share over its sample share.
    """
    n = len(margins[0].codes)
    weights = np.prod([(m.shares * n / m.totals())[m.codes] for m in margins], axis=0)
    return weights / weights.mean()


def sampling_adjustment(item: np.ndarray, cell: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Return N_i / N_ij for each answer: its item's answers over those from its person's cell.

    `item` and `cell` are by answer. `kept` marks each blank or kept cell, which has no population
    share and gets no adjustment.
    """
    pair = item * len(kept) + cell
    return np.where(kept[cell], 1, np.bincount(item)[item] / np.bincount(pair)[pair])
