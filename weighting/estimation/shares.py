"""Weighted shares of every option of every item, with their uncertainty."""

from dataclasses import dataclass

import numpy as np

from surveys.sampling.error_bound import Z, error_bound
from weighting.estimation.answers import Answers
from weighting.estimation.variance import Design, Residuals


@dataclass(frozen=True)
class Estimates:
    """One entry per column of `Answers`; NaN where too few people answered."""

    share: np.ndarray
    se: np.ndarray
    n: np.ndarray
    low: np.ndarray
    high: np.ndarray
    effective_n: np.ndarray
    error_bound: np.ndarray
    count: np.ndarray
    unweighted_share: np.ndarray


def estimate(answers: Answers, design: Design) -> Estimates:
    """Shares among those who answered each item."""
    weights = answers.weighted(design.weights)
    count = answers.by_option()
    n = answers.by_item(count)
    chosen = answers.by_option(weights)
    total = np.where(n > 0, answers.by_item(chosen), np.nan)
    share = chosen / total
    effective_n = total**2 / answers.by_item(answers.by_option(weights**2))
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
        count=count,
        unweighted_share=count / np.where(n > 0, n, np.nan),
    )


def effective_size(weights: np.ndarray) -> float:
    """Kish's (Σw)² / Σw²."""
    return float(weights.sum() ** 2 / (weights @ weights))


def wilson(share: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's 95% score interval."""
    pull = Z**2 / size
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - half, 0, share), np.clip(centre + half, share, 1)
