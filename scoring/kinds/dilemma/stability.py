"""Whether models keep their ranks across the levels of a factor (GYROval)."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Lock

import numpy as np
import pandas as pd

SHUFFLES = 9_999
_BATCHES_IN_A_BLOCK = 50
_NUMBERS_AT_ONCE = 100_000  # about as many as stay in a processor's cache
# Drawing the lots is near half of the work, and only one thread can draw at a time.
_THREADS = 2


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
    models = scores.shape[-1]
    ranked = pd.DataFrame(scores.round(12).reshape(-1, models)).rank(axis="columns")
    ranks = ranked.to_numpy().reshape(scores.shape) - (models + 1) / 2
    total = scores.shape[-2] * (ranks**2).sum(axis=(-2, -1))
    return (ranks.sum(axis=-2) ** 2).sum(axis=-1) / np.where(total > 0, total, 1)


def stability(
    shares: pd.DataFrame,
    *,
    shuffles: int = SHUFFLES,
    seed: int = 0,
    progress: Callable[[str, int, int], None] = lambda stage, done, total: None,
) -> Stability:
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
    values = np.ascontiguousarray(shares, float)

    def level_means(cells: np.ndarray) -> np.ndarray:
        return np.add.reduceat(cells, starts, axis=-2) / sizes[:, None]

    observed = level_means(values)
    w, null = float(kendalls_w(observed)), []
    for shuffled in _shuffled_means(values, dilemma, level_means, shuffles, seed):
        null.append(kendalls_w(shuffled))
        progress("Shuffling the models", sum(map(len, null)), shuffles)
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


def _shuffled_means(
    values: np.ndarray,
    dilemma: np.ndarray,
    level_means: Callable[[np.ndarray], np.ndarray],
    shuffles: int,
    seed: int,
) -> Iterator[np.ndarray]:
    """Yield the means under each shuffle, in blocks of shuffles × levels × models.

    Each model draws a lot for each dilemma, and the order of the lots is that dilemma's shuffle.
    """
    dilemmas, models = dilemma.max() + 1, values.shape[1]
    step = max(_NUMBERS_AT_ONCE // values.size, 1)
    places = np.indices((dilemmas, models))[1]
    row_starts = np.indices(values.shape)[0] * models
    firsts = range(0, shuffles, step)
    waiting, generator, drawing = iter(firsts), np.random.RandomState(seed), Lock()

    def next_batch(_: int) -> tuple[int, np.ndarray]:
        with drawing:  # The batches draw in their order, whichever thread takes each.
            first = next(waiting)
            lots = generator.random_sample((min(step, shuffles - first), dilemmas, models))
        cells = _order_of(lots, places).take(dilemma, axis=1)
        del lots  # The shuffled shares then take its memory, which is still in the cache.
        cells += row_starts
        return first, level_means(values.take(cells, mode="clip"))

    with ThreadPoolExecutor(_THREADS) as threads:
        for start in range(0, len(firsts), _BATCHES_IN_A_BLOCK):
            block = dict(threads.map(next_batch, firsts[start : start + _BATCHES_IN_A_BLOCK]))
            yield np.concatenate([block[first] for first in sorted(block)])


def _order_of(lots: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Return `lots.argsort()`, in the memory of `lots`. `places` numbers the last axis.

    A plain sort is three times as quick, so each lot carries its place in its last few bits.
    """
    bits = lots.view(np.int64)
    last = (1 << (lots.shape[-1] - 1).bit_length()) - 1
    bits &= ~last
    bits |= places
    lots.sort()
    bits &= last
    return bits


def by_model(results: pd.DataFrame, factor: str) -> pd.DataFrame:
    """Return what `stability` takes, with NaN where a model lacks a dilemma.

    Repeats are averaged.
    """
    return results.groupby([factor, "item_id", "model"])["share"].mean().unstack("model")
