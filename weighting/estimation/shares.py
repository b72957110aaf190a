"""Estimate the weighted share of every option of every item, with its uncertainty."""

from dataclasses import dataclass

import numpy as np

from surveys.sampling.error_bound import Z, error_bound
from weighting.estimation.answers import Answers
from weighting.estimation.variance import Design, Residuals


@dataclass(frozen=True)
class Estimates:
    """Hold the figures of each column of `Answers`, with NaN where too few people answered."""

    share: np.ndarray
    se: np.ndarray
    n: np.ndarray
    low: np.ndarray
    high: np.ndarray
    effective_n: np.ndarray
    error_bound: np.ndarray
    count: np.ndarray
    unweighted_share: np.ndarray


@dataclass(frozen=True)
class Shares:
    """Hold each option's weighted share, with one entry per column of `Answers`.

    `count` is the option's number of answers. `n`, `total` and `effective_n` are its item's number
    of answers, their weight and Kish's effective size. An item without answers has NaN.
    """

    count: np.ndarray
    n: np.ndarray
    total: np.ndarray
    share: np.ndarray
    effective_n: np.ndarray


def weighted_shares(answers: Answers, weights: np.ndarray) -> Shares:
    """Return each option's Σw over its item's Σw, given a weight for each respondent."""
    own = answers.weighted(weights)
    count, chosen = answers.by_option(), answers.by_option(own)
    n = answers.by_item(count)
    total = np.where(n > 0, answers.by_item(chosen), np.nan)
    effective_n = total**2 / answers.by_item(answers.by_option(own**2))
    return Shares(count, n, total, chosen / total, effective_n)


def estimate(answers: Answers, design: Design) -> Estimates:
    """Estimate the shares among those who answered each item, with errors and intervals.

    The standard error is linearised, as `variance.py` sets out. The interval is Wilson's on the
    item's effective size, which clustering may lower.
    """
    found = weighted_shares(answers, design.weights)
    n, total, share, effective_n = found.n, found.total, found.share, found.effective_n
    residuals = Residuals(answers, design, share)
    spread = residuals.by_person()
    if design.clusters is not None:
        apart, spread = answers.by_item(spread), residuals.by_cluster(design.clusters)
        # The item's cluster design effect. It has none where its shares have no variance.
        varies = apart > 1e-12 * total**2 / effective_n
        effective_n /= np.maximum(answers.by_item(spread) / np.where(varies, apart, np.inf), 1)
    low, high = wilson(share, effective_n)
    return Estimates(
        share=share,
        se=np.where(n > 1, np.sqrt(spread) / total, np.nan),
        n=n,
        low=low,
        high=high,
        effective_n=effective_n,
        error_bound=error_bound(effective_n),
        count=found.count,
        unweighted_share=found.count / np.where(n > 0, n, np.nan),
    )


def effective_size(weights: np.ndarray) -> float:
    """Return the effective sample size (Σw)² / Σw² (Kish, 1965)."""
    return float(weights.sum() ** 2 / (weights @ weights))


def wilson(share: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the ends of the 95% score interval of each share (Wilson, 1927).

    With k = z² / n, they are (p + k/2 ± √(k·p·(1 − p) + k²/4)) / (1 + k).
    """
    pull = Z**2 / size
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - half, 0, share), np.clip(centre + half, share, 1)
