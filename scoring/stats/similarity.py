"""How alike two distributions over a scale are, from 0 to 1. The last axis holds the options."""

import numpy as np

CEILING_DRAWS = 200


def wasserstein(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    """Return 1 − the earth mover's distance over its largest value, as in OpinionQA."""
    return 1 - np.abs(np.cumsum(p - q, axis=-1)).sum(axis=-1) / (p.shape[-1] - 1)


def jensen_shannon(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    """Return 1 − the Jensen-Shannon distance in base 2, as in GlobalOpinionQA."""
    divergence = _entropy((p + q) / 2) - (_entropy(p) + _entropy(q)) / 2
    return 1 - np.sqrt(np.clip(divergence, 0, 1))


def total_variation(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    """Return 1 − the total variation distance: how much of the two overlaps."""
    return 1 - np.abs(p - q).sum(axis=-1) / 2


MEASURES = {measure.__name__: measure for measure in (wasserstein, jensen_shannon, total_variation)}
TITLES = {
    "wasserstein": "1 − Wass.",
    "jensen_shannon": "1 − JS",
    "total_variation": "1 − TV",
}


def among(shares: np.ndarray, places: list[int]) -> np.ndarray:
    """Return the shares among those options alone, or zeros where they have none."""
    if len(places) == shares.shape[-1]:
        return shares
    total = shares[..., places].sum(axis=-1, keepdims=True)
    return shares[..., places] / np.where(total > 0, total, 1)


def similarity(name: str, shares: np.ndarray, truth: np.ndarray) -> float:
    """Return the named measure. A distribution with nothing on the scale earns 0."""
    return float((MEASURES[name](shares, truth) * shares.any(axis=-1)).mean())


def resurveyed(shares: np.ndarray, size: float, rng: np.random.Generator) -> np.ndarray:
    """Simulate what surveys of this effective size would find, if these shares were the truth."""
    people = max(round(size), 1)
    return rng.multinomial(people, shares, CEILING_DRAWS) / people


def _entropy(p: np.ndarray) -> np.ndarray:
    return -(p * np.log2(np.where(p > 0, p, 1))).sum(axis=-1)
