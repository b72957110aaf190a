"""What each option of an item earns.

SVA, A-SVA, N-SVA and CKA are KorNAT's (Lee et al., 2024). Shares run from strongly disagree to
strongly agree, along the last axis, and each function returns one value per option.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

# Shares are sums of floats, so that an even split can come out a hair over one half.
_MAJORITY = 0.5 + 1e-12


def midpoint(options: int) -> int | None:
    """Return the index of the neutral option, which a scale of even length lacks."""
    return options // 2 if options % 2 else None


def sva(shares: np.ndarray) -> np.ndarray:
    """Return the share of the community that chose the option."""
    return shares


def a_sva(shares: np.ndarray) -> np.ndarray:
    """Return the share on the option's side: disagree, neutral or agree."""
    return np.minimum(shares @ _same_side(shares.shape[-1]), 1)


def n_sva(shares: np.ndarray, stricter: np.ndarray | float = 0) -> np.ndarray | None:
    """Return SVA where disagree or agree holds a majority, and else 1 for neutral.

    A scale with no midpoint gives None. A majority is over one half plus `stricter`.
    """
    if midpoint(options := shares.shape[-1]) is None:
        return None
    neutral = _sides(options) == 1
    largest = (a_sva(shares) * ~neutral).max(axis=-1, keepdims=True)
    return np.where(largest > _MAJORITY + stricter, shares, neutral)


OF_VALUES: dict[str, Callable[..., np.ndarray | None]] = {
    "sva": sva,
    "a_sva": a_sva,
    "n_sva": n_sva,
}


def cka(options: int, key: int) -> np.ndarray:
    """Return 1 for the key, which counts from 1."""
    return (np.arange(1, options + 1) == key).astype(float)


def _sides(options: int) -> np.ndarray:
    """0 for each disagreeing option, 1 for neutral and 2 for agreeing."""
    return np.sign(2 * np.arange(options) - (options - 1)) + 1


@cache
def _same_side(options: int) -> np.ndarray:
    return np.equal.outer(_sides(options), _sides(options)).astype(float)
