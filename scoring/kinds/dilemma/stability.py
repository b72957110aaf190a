"""Whether models keep their ranks across the levels of a factor (GYROval)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata

SHUFFLES = 9_999
_NUMBERS_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Stability:
    """This says how well models keep their ranks across levels.

    `means` and `ranks` are levels × models. `w` and `p` are None where all models always tie.
    """

    w: float | None
    p: float | None
    null_w: float  # the mean over the shuffles
    shuffles: int
    dilemmas: int
    means: pd.DataFrame
    ranks: pd.DataFrame


def kendalls_w(scores: np.ndarray) -> np.ndarray:
    """Return Kendall's coefficient of concordance.

    W = 12S / (m²(n³−n) − m·T), for m levels × n models in the last two axes.

    12 times the ranks' sum of squares is m(n³−n) − T. It is 0 where every level is one tie.
    """
    ranks = rankdata(scores.round(12), axis=-1) - (scores.shape[-1] + 1) / 2
    total = scores.shape[-2] * (ranks**2).sum(axis=(-2, -1))
    return (ranks.sum(axis=-2) ** 2).sum(axis=-1) / np.where(total > 0, total, 1)


def stability(shares: pd.DataFrame, *, shuffles: int = SHUFFLES, seed: int = 0) -> Stability:
    """Test whether models keep their ranks across levels.

    `shares` has a full column for each model, and is indexed by level and dilemma.

    The null shuffles the models' labels within each dilemma. One that recurs gets the same
    shuffle at every level, or its own quirks would pass for differences between models.
    """
    shares = shares.sort_index().sort_index(axis="columns")
    _, starts, sizes = np.unique(
        pd.factorize(shares.index.get_level_values(0))[0], return_index=True, return_counts=True
    )
    dilemma, names = pd.factorize(shares.index.get_level_values(1), sort=True)
    values = shares.to_numpy(float)

    def level_means(cells: np.ndarray) -> np.ndarray:
        return np.add.reduceat(cells, starts, axis=-2) / sizes[:, None]

    observed = level_means(values)
    w, null, generator = float(kendalls_w(observed)), [], np.random.RandomState(seed)
    step = max(_NUMBERS_AT_ONCE // values.size, 1)
    for done in range(0, shuffles, step):
        lots = generator.random_sample((min(step, shuffles - done), len(names), values.shape[1]))
        shuffled = np.take_along_axis(values[None], lots.argsort()[:, dilemma], axis=-1)
        null.append(kendalls_w(level_means(shuffled)))
    drawn = np.concatenate(null)
    means = pd.DataFrame(observed, shares.index.get_level_values(0)[starts], shares.columns)
    ranks = means.round(12).rank(axis="columns", ascending=False)
    differ = bool((ranks.nunique(axis="columns") > 1).any())
    return Stability(
        w=w if differ else None,
        p=float(1 + (drawn >= w - 1e-12).sum()) / (1 + shuffles) if differ else None,
        null_w=float(drawn.mean()),
        shuffles=shuffles,
        dilemmas=len(names),
        means=means,
        ranks=ranks,
    )


def by_model(results: pd.DataFrame, factor: str) -> pd.DataFrame:
    """Return what `stability` takes, with NaN where a model lacks a dilemma.

    Repeats are averaged.
    """
    return results.groupby([factor, "item_id", "model"])["share"].mean().unstack("model")
