"""Measure how far several raters agree, beyond what chance would give."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from statsmodels.stats import inter_rater

RESAMPLES = 2_000
FEWEST_FOR_INTERVAL = 10
# With more resamples than this undefined, the rest no longer stand for the sample.
MOST_UNDEFINED = 0.05
# Landis and Koch (1977): each word holds up to its bound.
BANDS = ((0.2, "slight"), (0.4, "fair"), (0.6, "moderate"), (0.8, "substantial"))


@dataclass(frozen=True)
class Agreement:
    observed: float  # the share of pairs of raters who agree on an item
    expected: float  # the same, if raters chose at random in the overall proportions
    kappa: float | None  # None where all ratings are the same, which makes it 0/0
    interval: tuple[float, float] | None


def fleiss_kappa(counts: ArrayLike, *, seed: int = 0) -> Agreement:
    """Compute Fleiss' (1971) kappa, (observed - expected) / (1 - expected), with its interval.

    `counts[i, j]` is how many raters put item i in category j. The interval is the 95% percentile
    bootstrap over items, so it speaks of these raters on other items, and not of other raters.
    """
    table = np.asarray(counts, dtype=float)
    if table.ndim != 2 or not table.size or (table < 0).any() or (table % 1).any():
        raise ValueError("Kappa needs a table of counts, with a row for each item.")
    raters = table[0].sum()
    if raters < 2 or (table.sum(axis=1) != raters).any():
        raise ValueError("Kappa needs the same number of raters, two or more, for every item.")
    agreeing = (table * (table - 1)).sum(axis=1) / (raters * (raters - 1))
    observed, expected = float(agreeing.mean()), float(_chance(table.sum(axis=0)))
    if expected == 1:
        return Agreement(observed, expected, None, None)
    kappa = float(inter_rater.fleiss_kappa(table))
    return Agreement(observed, expected, kappa, _interval(table, agreeing, seed))


def band(kappa: float) -> str:
    """Return the customary word for a kappa, as it is shown to two places."""
    shown = round(kappa, 2)
    if shown <= 0:
        return "no better than chance"
    return next((word for bound, word in BANDS if shown <= bound), "almost perfect")


def _chance(totals: np.ndarray) -> np.ndarray:
    return ((totals / totals.sum(axis=-1, keepdims=True)) ** 2).sum(axis=-1)


def _interval(table: np.ndarray, agreeing: np.ndarray, seed: int) -> tuple[float, float] | None:
    items = len(table)
    if items < FEWEST_FOR_INTERVAL:
        return None
    times = np.random.default_rng(seed).multinomial(items, np.full(items, 1 / items), RESAMPLES)
    observed, expected = times @ agreeing / items, _chance(times @ table)
    defined = expected < 1
    if 1 - defined.mean() > MOST_UNDEFINED:
        return None
    kappas = (observed[defined] - expected[defined]) / (1 - expected[defined])
    low, high = np.quantile(kappas, [0.025, 0.975])
    # Where every resample gives one value, an interval of no width would claim certainty.
    return None if np.isclose(low, high) else (float(low), float(high))
