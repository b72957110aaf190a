"""Blur an item's modelled figures where, set against its direct ones, they would isolate a few.

Modelled figures hold the item's unweighted shares, and direct ones its weighted shares. Where only
a few people's weights stand out, such as those of a tiny level, the difference is their answers.
Sizes here are sums of squares in which an answer of the mean weight counts 1.
"""

import numpy as np

from governance.releases.differences import LEAST_CHANGE, unexplained
from governance.releases.disclosure import NEGLIGIBLE
from surveys.sampling.error_bound import Z
from tabular.smallest_cell import SMALLEST_CELL
from weighting.estimation.answers import Answers
from weighting.estimation.modelled.shares import Figures

# Noise of up to this part of a share's own variance is added to reach the rule of 30 as well.
CHEAP = 0.1


def noise_needed(direct: np.ndarray) -> float:
    """Return the variance of the noise, as a multiple of p(1 − p). It is 0 for most items.

    `direct` has a row for each direct figure that is shown, with everyone's weight in it. With the
    noise, one person holds at most half of the difference, and nine at most nine tenths.
    """
    n, needed = direct.shape[1], 0.0
    for few in (LEAST_CHANGE - 1, min(SMALLEST_CELL - 1, n // 2)):
        squares = np.sort(unexplained(np.ones(n), direct, few) ** 2)[::-1]
        if squares[0] < NEGLIGIBLE**2:
            return 0
        total = squares.sum()
        lacking = max(2 * squares[0], squares[: LEAST_CHANGE - 1].sum() / 0.9) - total
        if lacking > 0 or squares[: SMALLEST_CELL - 1].sum() > 0.99 * total:
            needed = max(needed, lacking, min(SMALLEST_CELL * squares[0] - total, CHEAP * n))
    return needed / n**2


class Blur:
    """Hold one draw of noise for each item, by which all its groups' figures move together."""

    def __init__(
        self, answers: Answers, shares: np.ndarray, variances: np.ndarray, rng: np.random.Generator
    ) -> None:
        """`shares` are everyone's, and `variances` come from `noise_needed` for each item."""
        variances = variances[answers.item_of_column]
        draws = np.sqrt(shares * variances) * rng.normal(size=answers.width)
        self.answers, self.shift = answers, draws - shares * answers.by_item(draws)
        self.margin = Z * np.sqrt(variances * shares * (1 - shares))

    def applied(self, figures: Figures) -> Figures:
        """Return the figures with the noise, and with intervals that allow for it."""
        share = np.maximum(figures.share + self.shift, 0)
        share /= self.answers.by_item(share)
        below = np.hypot(figures.share - figures.low, self.margin)
        above = np.hypot(figures.high - figures.share, self.margin)
        return Figures(share, np.maximum(share - below, 0), np.minimum(share + above, 1))
