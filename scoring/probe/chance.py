"""Judge figures against shuffles, allowing for the best of many layers and for many verdicts.

A figure comes as an array of (layers, 1 + shuffles), whose first column is the real one. Every
layer gets the same shuffles, and the real figure is compared with each shuffle's best layer. That
is the step-down maximum test of Westfall and Young. Bonferroni's rule then covers the verdicts.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.probe.results import Band, ByLayer, Verdict

LEVEL = 0.05
SHUFFLES = 999
# With fewer shuffles than this for each verdict, the smallest possible p could not pass.
_SHUFFLES_PER_VERDICT = 60
_ROUNDING = 1e-9
_DECIMALS = 6


@dataclass(frozen=True)
class Chance:
    """Hold the seed of the shuffles, and the number of verdicts that share the level of 5%."""

    seed: int = 0
    verdicts: int = 1

    @property
    def shuffles(self) -> int:
        return max(SHUFFLES, _SHUFFLES_PER_VERDICT * self.verdicts - 1)

    def signs(self, families: int) -> np.ndarray:
        """Return (families, 1 + shuffles) signs, which are -1 where a family's poles swap."""
        signs = np.random.default_rng(self.seed).choice([-1.0, 1.0], (families, 1 + self.shuffles))
        signs[:, 0] = 1
        return signs

    def p_of_mean(self, differences: np.ndarray) -> np.ndarray:
        """Test whether (families, layers) differences are above zero, by flipping their signs."""
        lengths = np.linalg.norm(differences, axis=0)
        return p_values(ratio(differences, lengths).T @ self.signs(len(differences)))

    def verdict(
        self, p: np.ndarray, size: np.ndarray, layers: Sequence[int] | None = None
    ) -> Verdict:
        """Give the verdict on each layer's `p`, which already allows for the other layers.

        The best layer is the one of the greatest `size`, among those that pass if any does.
        """
        layers = range(len(p)) if layers is None else layers
        p = np.minimum(np.nan_to_num(p, nan=1) * self.verdicts, 1)
        passing = np.flatnonzero(p <= LEVEL)
        among = passing if len(passing) else np.arange(len(p))
        best = int(among[np.argmax(np.nan_to_num(size, nan=-np.inf)[among])])
        return Verdict(
            found=len(passing) > 0,
            p=float(p.min()),
            layer=int(layers[best]),
            layers=tuple(int(layers[each]) for each in passing.tolist()),
        )


def p_values(figures: np.ndarray) -> np.ndarray:
    """Return, for each layer, the share of all columns whose best layer does as well.

    Layers that really did better are left out of that, and none of them gets a greater p.
    """
    figures = np.where(np.isnan(figures), -np.inf, figures)
    worst_first = np.argsort(figures[:, 0], kind="stable")
    figures = figures[worst_first]
    shares = (np.maximum.accumulate(figures) >= figures[:, :1] - _ROUNDING).mean(axis=1)
    p = np.empty(len(figures))
    p[worst_first[::-1]] = np.maximum.accumulate(shares[::-1])
    return p


def p_of_cosines(cosines: np.ndarray) -> np.ndarray:
    """Test cosines both as they are and standardised, each at half of the level.

    The first test fails where one layer's shuffles vary widely. The second fails where a direction
    is so strong that shuffles keep much of it.
    """
    return 2 * np.minimum(p_values(cosines), p_values(standardised(cosines)))


def standardised(figures: np.ndarray) -> np.ndarray:
    """Put layers on one scale, so that a layer whose shuffles vary widely hides no other."""
    spread = figures.std(axis=1, keepdims=True)
    centred = figures - figures.mean(axis=1, keepdims=True)
    return ratio(centred, np.where(spread > _ROUNDING, spread, 0))


def ratio(top: np.ndarray | np.floating, bottom: np.ndarray | np.floating) -> np.ndarray:
    """Divide, and give NaN where `bottom` is zero."""
    return top / np.where(bottom == 0, np.nan, bottom)


def shuffled_band(figures: np.ndarray) -> Band:
    shuffles = figures[:, 1:]
    return band(shuffles.mean(axis=1), *np.quantile(shuffles, [0.025, 0.975], axis=1))


def band(value: np.ndarray, low: np.ndarray, high: np.ndarray) -> Band:
    return Band(by_layer(value), by_layer(low), by_layer(high))


def rounded(figures: np.ndarray) -> tuple[float, ...]:
    return tuple(round(each, _DECIMALS) for each in figures.tolist())


def by_layer(figures: np.ndarray) -> ByLayer:
    return tuple(each if np.isfinite(each) else None for each in rounded(figures))
