"""Work out the error bound of a share, for the sample planner and for the weighted estimates."""

from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:  # the planner's pages load in the process that serves respondents
    import numpy as np

Size = TypeVar("Size", float, "np.ndarray")

# The normal quantile of a 95% interval, rounded as surveys report it.
Z = 1.96


def error_bound(size: Size, z: float = Z) -> Size:
    """Return z·√(0.25 / n) for an effective size n, or for each of an array of them.

    It is half the width of the normal interval for a share of one half, which is the widest.
    """
    return z * (0.25 / size) ** 0.5
