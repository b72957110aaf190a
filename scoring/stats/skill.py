"""Skill: how much of the way from the best constant to the best possible score a model goes."""

from collections.abc import Callable

import numpy as np

# A constant takes how often each item counts (items × resamples), and returns for each resample
# the sum that the best constant earns in it.
Constant = Callable[[np.ndarray], np.ndarray]

_ROUNDING = 1e-9
# The root in the Jensen-Shannon distance turns a rounding error of 1e-16 into one of 1e-8.
_LEAST_ROOM = 1e-6


def has_room(constant: float, best: float) -> bool:
    """Tell whether any model could beat the best constant. If none could, there is no skill."""
    return best - constant > _LEAST_ROOM


def skills_of(score: np.ndarray, constant: np.ndarray, best: np.ndarray) -> np.ndarray | None:
    """Return (score − best constant) / (best possible − best constant), if it has a value.

    Each array holds the figure for the items as they are, and then that of each resample. A
    resample in which a constant is perfect shows no skill. It counts as 0 if the model is perfect
    there too, and otherwise as the lowest skill of any resample.
    """
    if not has_room(constant[0], best[0]):
        return None
    gain = np.where(np.abs(score - constant) < _ROUNDING, 0, score - constant)
    is_open = best - constant > _LEAST_ROOM
    skills = np.minimum(gain / np.where(is_open, best - constant, np.inf), 1)
    skills[~is_open & (gain < 0)] = min(skills.min(), 0)
    return skills
