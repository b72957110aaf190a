"""Work out how two runs differ in their weights and their results."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tabular.reader import read_table
from weighting.runs.membership import weights_in
from weighting.runs.models import Run

MOST_MOVED = 24


@dataclass(frozen=True)
class Moved:
    """Say how far one item's shares moved between two runs.

    `options` hold a label and both runs' shares, in percent like `points`.
    """

    item_id: str
    text: str
    points: float
    options: list[tuple[str, float, float]]


@dataclass(frozen=True)
class Comparison:
    people: int
    correlation: float | None
    items: int
    other_items: int
    mean_points: float
    most_moved: list[Moved]


def compare(first: Run, second: Run) -> Comparison:
    """Compare two runs' weights and shares.

    Only people who are in both runs count, and only items with the same wording in both.
    """
    both = [weights_in(first.folder), weights_in(second.folder)]
    weights = pd.concat(both, axis=1, join="inner").to_numpy()
    varies = len(weights) > 1 and np.ptp(weights, axis=0).min() > 1e-9
    before, after = _wordings(first), _wordings(second)
    shares = pd.concat([_shares(first), _shares(second)], axis=1, join="inner").dropna()
    same = [item_id for item_id, wording in before.items() if after.get(item_id) == wording]
    shares = 100 * shares[shares.index.get_level_values("item_id").isin(same)]
    moved = (shares.iloc[:, 0] - shares.iloc[:, 1]).abs().groupby("item_id").sum() / 2
    most = []
    for item_id, points in moved[moved >= 0.05].nlargest(MOST_MOVED).items():
        text, labels = before[item_id]
        options = list(zip(labels, *shares.loc[[item_id]].to_numpy().T, strict=True))
        most.append(Moved(item_id, text, points, options))
    return Comparison(
        people=len(weights),
        correlation=float(np.corrcoef(weights.T)[0, 1]) if varies else None,
        items=len(moved),
        other_items=len(before.keys() | after.keys()) - len(moved),
        mean_points=float(moved.mean()) if len(moved) else 0,
        most_moved=most,
    )


def _shares(run: Run) -> pd.Series:
    table = read_table(run.folder / "distributions.csv", required=("item_id", "option", "share"))
    keys = pd.MultiIndex.from_frame(table.frame[["item_id", "option"]])
    return pd.Series(table.numbers("share"), keys)


def _wordings(run: Run) -> dict[str, tuple[str, tuple[str, ...]]]:
    """The run has checked these items, and doing so again would take most of the page's time."""
    frame = read_table(run.folder / "items.csv", required=("item_id", "text")).frame
    columns = (cells.tolist() for _, cells in frame.filter(regex=r"^option_\d+$").items())
    rows = zip(frame["item_id"].tolist(), frame["text"].tolist(), *columns, strict=True)
    return {item_id: (text, tuple(filter(None, options))) for item_id, text, *options in rows}
