"""From a wave's answers to the evidence on each item.

Shares are weighted. Ability, discrimination and DIF compare people with one another, and are not.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from items.wording import Wording
from weighting.analysis.evidence import Evidence, Interval, Option
from weighting.analysis.knowledge import Knowledge, examine, interval
from weighting.estimates import wilson

COMPREHENSION = ("clearly", "roughly", "cannot")


@dataclass(frozen=True)
class Sample:
    """`strata` and `weights` are by person. `asked` has a row for each question put to someone.

    Its columns are the positions `person` and `item`, `option` (0 without an answer), `skipped`
    and `comprehension`.
    """

    strata: pd.DataFrame
    weights: np.ndarray
    asked: pd.DataFrame


@dataclass(frozen=True)
class Measured:
    """`evidence` is by the position of each item that anyone was asked."""

    evidence: dict[int, Evidence]
    matched_on: str
    notes: list[str]


class _Shares:
    """Each item's weighted shares of `width` choices, with Wilson's interval on the effective size.

    `choice` has an entry for each question asked; one below zero is left out.
    """

    def __init__(self, sample: Sample, choice: np.ndarray, items: int, width: int) -> None:
        given = sample.asked[choice >= 0]
        cell = given["item"].to_numpy() * width + choice[choice >= 0]
        weights = sample.weights[given["person"]]
        self.count, mass, squares = (
            np.bincount(cell, values, items * width).reshape(items, width)
            for values in (None, weights, weights**2)
        )
        total = mass.sum(1, keepdims=True)
        with np.errstate(invalid="ignore"):
            self.share = mass / total
            self.low, self.high = wilson(self.share, total**2 / squares.sum(1, keepdims=True))

    def base(self, item: int) -> int:
        return int(self.count[item].sum())

    def at(self, item: int, choice: int) -> Interval:
        return interval(self.share[item, choice], self.low[item, choice], self.high[item, choice])


def measure(sample: Sample, wordings: Sequence[Wording]) -> Measured:
    asked, items = sample.asked, len(wordings)
    rating = pd.Index(COMPREHENSION).get_indexer(asked["comprehension"])
    widest = max(len(wording.options) for wording in wordings)
    skipped = _Shares(sample, asked["skipped"].to_numpy(int), items, 2)
    understood = _Shares(sample, rating, items, len(COMPREHENSION))
    chosen = _Shares(sample, asked["option"].to_numpy() - 1, items, widest)
    knowledge = examine(asked, sample.strata, np.array([each.answer or 0 for each in wordings]))
    evidence = {
        item: Evidence(
            asked=skipped.base(item),
            rated=understood.base(item),
            answers=chosen.base(item),
            skipped=skipped.at(item, 1),
            comprehension={
                name: understood.at(item, place) for place, name in enumerate(COMPREHENSION)
            }
            if understood.base(item)
            else {},
            options=_options(item, wording, chosen, knowledge) if chosen.base(item) else [],
            polarisation=polarisation(chosen.share[item, : len(wording.options)])
            if chosen.base(item) and not wording.answer
            else None,
            discrimination=knowledge.discrimination.get(item),
            comparisons=knowledge.comparisons.get(item, []),
        )
        for item, wording in enumerate(wordings)
        if skipped.base(item)
    }
    return Measured(evidence, knowledge.matched_on, knowledge.notes)


def polarisation(shares: np.ndarray) -> float:
    """Twice the smaller of the shares who agree and who disagree. A midpoint is neither."""
    half = len(shares) // 2
    return float(2 * min(shares[:half].sum(), shares[len(shares) - half :].sum()))


def _options(item: int, wording: Wording, chosen: _Shares, knowledge: Knowledge) -> list[Option]:
    return [
        Option(
            count=int(chosen.count[item, place]),
            share=chosen.at(item, place),
            ability=knowledge.abilities.get((item, place + 1)),
        )
        for place in range(len(wording.options))
    ]
