"""The evidence that needs a key: discrimination, who chose each option, and DIF by stratum."""

from dataclasses import dataclass, field
from math import isfinite

import numpy as np
import pandas as pd

from weighting.analysis import dif, rasch
from weighting.analysis.discrimination import discriminate, is_reliable
from weighting.analysis.evidence import SMALLEST_CELL, Comparison, Interval
from weighting.analysis.scores import Scores
from weighting.estimates import Z

UNRELIABLE = (
    "People’s other knowledge answers say too little about their ability, so discrimination is"
    " left out, and a difference between groups may be one of knowledge. Ask each person more"
    " knowledge items."
)
NO_GROUPS = (
    f"No knowledge item has {SMALLEST_CELL} answers from each of two groups, so none was tested"
    " for differences between groups."
)


@dataclass(frozen=True)
class Knowledge:
    """By the item's position; `abilities` by that and the option's number."""

    discrimination: dict[int, Interval] = field(default_factory=dict)
    abilities: dict[tuple[int, int], Interval] = field(default_factory=dict)
    comparisons: dict[int, list[Comparison]] = field(default_factory=dict)
    matched_on: str = ""
    notes: list[str] = field(default_factory=list)


def interval(value: float, low: float, high: float) -> Interval:
    return Interval(value=float(value), low=float(low), high=float(high))


def examine(asked: pd.DataFrame, strata: pd.DataFrame, keys: np.ndarray) -> Knowledge:
    """`keys` is by item, and 0 where it has none. A skipped question is not a wrong answer."""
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
