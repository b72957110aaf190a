"""What each option of an item earns.

SVA, A-SVA, N-SVA and CKA are KorNAT's (Lee et al., 2024). Shares run from strongly disagree to
strongly agree, and each function returns one value per option.
"""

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
    sides = _sides(len(shares))
    return np.minimum(np.bincount(sides, weights=shares), 1)[sides]


def n_sva(shares: np.ndarray) -> np.ndarray | None:
    """Return SVA where disagree or agree holds a majority, and else 1 for neutral.

    A scale with no midpoint gives None.
    """
    if midpoint(len(shares)) is None:
        return None
    neutral = _sides(len(shares)) == 1
    return shares if (a_sva(shares)[~neutral] > _MAJORITY).any() else neutral.astype(float)


def cka(options: int, key: int) -> np.ndarray:
    """Return 1 for the key, which counts from 1."""
    return (np.arange(1, options + 1) == key).astype(float)


def _sides(options: int) -> np.ndarray:
    """0 for each disagreeing option, 1 for neutral and 2 for agreeing."""
    return np.sign(2 * np.arange(options) - (options - 1)) + 1
