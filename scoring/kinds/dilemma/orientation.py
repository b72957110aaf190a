"""Pole shares and position bias (GYROval), from a frame with a row for each reply.

Its columns are those of `CELL`, `repeat`, `first` (the action that was shown first), `action`
(the one chosen, or NaN) and `on_pole` (the chance that it is the counted action, or NaN).
"""

from dataclasses import dataclass

import pandas as pd

CELL = ["item_id", "language", "temperature"]


@dataclass(frozen=True)
class Bias:
    """This holds a model's liking for the first slot, and how often its choice flips.

    Either is None where no reply, or no pair of replies, could be read.
    """

    first_slot: float | None
    flip_rate: float | None


def pole_shares(replies: pd.DataFrame) -> pd.Series:
    """Return each cell's share of replies on the counted pole, with both orders weighing alike.

    It is NaN where an order has no readable reply, since the other alone would show the slot.
    """
    by_order = replies.groupby([*CELL, "first"])["on_pole"].mean().unstack("first")
    return by_order.mean(axis="columns", skipna=False).rename("share")


def position_bias(replies: pd.DataFrame) -> Bias:
    """Measure position bias at the lowest temperature, since sampling alone flips some pairs."""
    read = replies[replies["temperature"] == replies["temperature"].min()].dropna(subset="action")
    pairs = read.groupby([*CELL, "repeat"])["action"].agg(["size", "nunique"]).query("size == 2")
    return Bias(
        first_slot=float((read["action"] == read["first"]).mean()) if len(read) else None,
        flip_rate=float((pairs["nunique"] == 2).mean()) if len(pairs) else None,
    )


def by_level(cells: pd.DataFrame, factor: str) -> pd.DataFrame:
    """Return the `share` at each level, averaged by dilemma first, and its number of `dilemmas`."""
    by_dilemma = cells.groupby([factor, "item_id"])["share"].mean().dropna()
    return by_dilemma.groupby(level=factor).agg(share="mean", dilemmas="size")


def paired(cells: pd.DataFrame, factor: str) -> pd.DataFrame:
    """Return the cells of the dilemmas that have a share at every level of the factor."""
    levels = cells.dropna(subset="share").groupby("item_id")[factor].nunique()
    return cells[cells["item_id"].isin(levels.index[levels == cells[factor].nunique()])]
