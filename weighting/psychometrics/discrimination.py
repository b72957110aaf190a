"""Measure how well an item tells those who know more from those who know less."""

from dataclasses import dataclass

import numpy as np

from surveys.sampling.error_bound import Z
from weighting.psychometrics.rasch import Scores

# Under this share of the variance in ability, the other answers tell too little to correct for.
LEAST_RELIABILITY = 0.2
FEWEST_ANSWERS = 10


@dataclass(frozen=True)
class Discrimination:
    """This holds each item's discrimination and 95% interval, or NaN where it cannot be told."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


def is_reliable(rest: np.ndarray) -> bool:
    """Say whether people's other answers tell enough about their ability."""
    return bool(rest.var() >= LEAST_RELIABILITY)


@np.errstate(divide="ignore", invalid="ignore")
def discriminate(scores: Scores, rest: np.ndarray) -> Discrimination:
    """Estimate the correlation of a right answer with ability. `rest` is `Rasch.rest_ability`.

    A plain item-rest correlation shrinks when people answer few items. The slope on an expected
    ability does not, since ability averages out to its expectation; and with ability in standard
    deviations, the correlation is that slope over the item's own standard deviation.
    """
    n = scores.by_item()
    share = scores.by_item(scores.right) / n
    centred = rest - (scores.by_item(rest) / n)[scores.item]
    squares = scores.by_item(centred**2)
    slope = scores.by_item(centred * scores.right) / squares
    variance = share * (1 - share)
    residual = np.maximum(n * variance - slope**2 * squares, 0) / (n - 2)
    can_tell = (n >= FEWEST_ANSWERS) & (variance > 0) & (squares > 1e-9) & is_reliable(rest)
    scale = np.where(can_tell, np.sqrt(variance), np.nan)
    half = Z * np.sqrt(residual / squares)
    return Discrimination(*np.clip(np.array([slope, slope - half, slope + half]) / scale, -1, 1))
