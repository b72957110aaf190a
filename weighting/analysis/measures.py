"""Work out the evidence on each item from a wave's answers.

An item with a key also gets its discrimination, who chose each option, and DIF by stratum.

Shares are weighted. Ability, discrimination and DIF compare people with one another, and are not.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import isfinite

import numpy as np
import pandas as pd

from items.scales import AGREE, DISAGREE, OptionScale, option_scale
from items.wording import Wording
from surveys.sampling.error_bound import Z
from tabular.smallest_cell import SMALLEST_CELL
from weighting.analysis.evidence import Comparison, Evidence, Interval, Option
from weighting.estimation.answers import Answers
from weighting.estimation.shares import estimate
from weighting.estimation.variance import Design
from weighting.psychometrics import dif, rasch
from weighting.psychometrics.discrimination import discriminate, is_reliable
from weighting.psychometrics.rasch import Scores

UNRELIABLE = (
    "People’s other knowledge answers say too little about their ability, so discrimination is"
    " left out, and a difference between groups may be one of knowledge. Ask each person more"
    " knowledge items."
)
NO_GROUPS = (
    f"No knowledge item has {SMALLEST_CELL} answers from each of two groups, so none was tested"
    " for differences between groups."
)

COMPREHENSION = ("clearly", "roughly", "cannot")


@dataclass(frozen=True)
class Knowledge:
    """Hold the figures of the items that have a key.

    They go by the item's position, and `abilities` by that and the option's number.
    """

    discrimination: dict[int, Interval] = field(default_factory=dict)
    abilities: dict[tuple[int, int], Interval] = field(default_factory=dict)
    comparisons: dict[int, list[Comparison]] = field(default_factory=dict)
    matched_on: str = ""
    notes: list[str] = field(default_factory=list)


def interval(value: float, low: float, high: float) -> Interval:
    return Interval(value=float(value), low=float(low), high=float(high))


def examine(asked: pd.DataFrame, strata: pd.DataFrame, keys: np.ndarray) -> Knowledge:
    """Work out discrimination, abilities and DIF for the items that have a key.

    `keys` is by item, and 0 where it has none. A skipped question is not a wrong answer.
    """
    given = asked[(asked["option"] > 0) & (keys[asked["item"]] > 0)]
    if given.empty:
        return Knowledge()
    item, keyed = pd.factorize(given["item"])
    right = given["option"].to_numpy() == keys[given["item"]]
    scores = Scores(given["person"].to_numpy(), item, right, len(strata), len(keyed))
    model = rasch.fit(scores)
    rest, matching = model.rest_ability(scores), dif.match(scores, model)
    found, reliable = discriminate(scores, rest), is_reliable(rest)
    comparisons = _comparisons(scores, matching, strata)
    return Knowledge(
        discrimination={
            keyed[place]: interval(found.value[place], found.low[place], found.high[place])
            for place in np.flatnonzero(np.isfinite(found.low))
        },
        abilities=_abilities(given.assign(rest=rest)) if reliable else {},
        comparisons={keyed[place]: own for place, own in comparisons.items()},
        matched_on=matching.name,
        notes=[UNRELIABLE] * (not reliable) + [NO_GROUPS] * (not comparisons),
    )


def _abilities(given: pd.DataFrame) -> dict[tuple[int, int], Interval]:
    """An option that one person chose gets none: it would be that person's ability."""
    means = given.groupby(["item", "option"])["rest"].agg(["mean", "sem"]).dropna()
    return {
        option: interval(mean, mean - Z * error, mean + Z * error)
        for option, mean, error in means.itertuples()
    }


def _comparisons(
    scores: Scores, matching: dif.Matching, strata: pd.DataFrame
) -> dict[int, list[Comparison]]:
    """Each level against the largest of its stratum, at one false discovery rate for them all."""
    pairs, contrasts = [], []
    for name, levels in strata.items():
        sizes = levels[levels != ""].value_counts().sort_index()
        ranked = sizes[sizes >= SMALLEST_CELL].sort_values(ascending=False, kind="stable").index
        for focal in ranked[1:]:
            pairs.append((name, ranked[0], focal))
            contrasts.append(dif.Contrast(*((levels == x).to_numpy() for x in (ranked[0], focal))))
    if not contrasts:
        return {}
    tests = dif.compare(scores, matching, contrasts, fewest=SMALLEST_CELL)
    comparisons: dict[int, list[Comparison]] = {}
    for test in tests.dropna(subset="p").itertuples():
        stratum, reference, focal = pairs[test.contrast]
        delta, half = test.delta, Z * test.delta_se
        comparisons.setdefault(test.item, []).append(
            Comparison(
                stratum=stratum,
                reference=reference,
                focal=focal,
                n_reference=test.n_reference,
                n_focal=test.n_focal,
                delta=interval(delta, delta - half, delta + half) if isfinite(delta) else None,
                is_easier=delta > 0,
                ets_class=test.ets_class,
                q=test.q,
                flagged=test.flagged,
                nonuniform_flagged=test.nonuniform_flagged,
            )
        )
    return comparisons


@dataclass(frozen=True)
class Sample:
    """Hold the people of a wave and their answers.

    `strata`, `weights` and `clusters` are by person. `asked` has a row for each question put to
    someone. Its columns are the positions `person` and `item`, `option` (0 without an answer),
    `skipped` and `comprehension`.
    """

    strata: pd.DataFrame
    weights: np.ndarray
    asked: pd.DataFrame
    clusters: np.ndarray | None = None


@dataclass(frozen=True)
class Measured:
    """Hold the evidence on all items of a wave.

    `evidence` is by the position of each item that anyone was asked.
    """

    evidence: dict[int, Evidence]
    matched_on: str
    notes: list[str]


class _Shares:
    """Hold each item's weighted shares of `width` choices, with Wilson's intervals.

    `choice` has an entry for each question asked; one below zero is left out.
    """

    def __init__(self, sample: Sample, choice: np.ndarray, items: int, width: int) -> None:
        given = sample.asked[choice >= 0]
        column = given["item"].to_numpy() * width + choice[choice >= 0]
        answers = Answers(given["person"].to_numpy(), column, np.full(items, width))
        found = estimate(answers, Design(sample.weights, sample.weights, None, sample.clusters))
        figures = (found.count, found.share, found.low, found.high)
        self.count, self.share, self.low, self.high = (x.reshape(items, width) for x in figures)

    def base(self, item: int) -> int:
        return int(self.count[item].sum())

    def at(self, item: int, choice: int) -> Interval:
        return interval(self.share[item, choice], self.low[item, choice], self.high[item, choice])


def measure(sample: Sample, wordings: Sequence[Wording]) -> Measured:
    """Work out the evidence on each item that anyone was asked."""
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
            polarisation=polarisation(chosen.share[item], option_scale(wording))
            if chosen.base(item) and not wording.answer
            else None,
            discrimination=knowledge.discrimination.get(item),
            comparisons=knowledge.comparisons.get(item, []),
        )
        for item, wording in enumerate(wordings)
        if skipped.base(item)
    }
    return Measured(evidence, knowledge.matched_on, knowledge.notes)


def polarisation(shares: np.ndarray, scale: OptionScale) -> float | None:
    """Return twice the smaller of the shares who agree and who disagree, or None without sides.

    A midpoint, or an option off the scale, is neither.
    """
    if not scale.is_ordered:
        return None
    own, sides = shares[: len(scale.sides)], np.array(scale.sides)
    return float(2 * min(own[sides == side].sum() for side in (AGREE, DISAGREE)))


def _options(item: int, wording: Wording, chosen: _Shares, knowledge: Knowledge) -> list[Option]:
    return [
        Option(
            count=int(chosen.count[item, place]),
            share=chosen.at(item, place),
            ability=knowledge.abilities.get((item, place + 1)),
        )
        for place in range(len(wording.options))
    ]
