"""Write the table cells with each option's figures, a column at a time for all items."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from weighting.estimation.shares import Estimates


def change(share: float) -> str:
    """Write a change of share in points, with its sign."""
    return f"{share * 100:+z.1f}".replace("-", "−").replace("+0.0", "0.0")


def figure_cells(found: Estimates, raked: np.ndarray | None) -> list[str]:
    """Return the markup of each option's cells. `raked` are the shares under other weights."""
    percent = "<td>{:.1%}".format
    columns = [
        written(found.share, percent),
        written(found.low, lambda low: f"<td>{100 * low:.1f}–"),
        written(found.high, "{:.1%}".format),
        written(found.se, lambda se: "<td>none" if np.isnan(se) else f"<td>{100 * se:.1f}"),
        written(found.unweighted_share, percent),
        written(found.share - found.unweighted_share, lambda moved: f"<td>{change(moved)}"),
        *([] if raked is None else [written(raked, percent)]),
    ]
    return list(map("".join, zip(*columns, strict=True)))


def written(shares: np.ndarray, write: Callable[[float], str]) -> list[str]:
    """Apply `write`, which shows tenths of a point, once for all shares that round alike.

    A share that lies halfway between two tenths is left to `write` to round.
    """
    rounded = shares.round(3)
    is_halfway = np.abs(shares - rounded) > 0.0005 - 1e-9
    codes, distinct = pd.factorize(np.where(is_halfway, shares, rounded), use_na_sentinel=False)
    return np.array(list(map(write, distinct.tolist())), object)[codes].tolist()
