"""Differential item functioning: items that two groups of the same ability answer differently."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from weighting.analysis import rasch
from weighting.analysis.logistic import nonuniform_chi2
from weighting.analysis.mantel import mantel_haenszel
from weighting.analysis.scores import Scores

FALSE_DISCOVERY_RATE = 0.05
TOTAL_SCORE, DECILES = "total score", "Rasch ability deciles"


@dataclass(frozen=True)
class Matching:
    """Each person's stratum of ability, and each stratum's score."""

    name: str
    stratum: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True)
class Contrast:
    """Two groups, each as a mask over people."""

    reference: np.ndarray
    focal: np.ndarray


def match(scores: Scores, model: rasch.Rasch | None = None) -> Matching:
    """The studied item counts toward the score. `model` saves fitting one that is at hand."""
    if scores.is_complete:
        totals, stratum = np.unique(scores.by_person(scores.right), return_inverse=True)
        return Matching(TOTAL_SCORE, stratum, totals)
    # Rounded, so that people with the same items and total always share a decile.
    ability = (model or rasch.fit(scores)).ability.round(9)
    present = scores.by_person() > 0
    edges = np.quantile(ability[present], np.arange(1, 10) / 10, method="lower")
    stratum = np.searchsorted(edges, ability)
    people = np.maximum(np.bincount(stratum, present), 1)
    return Matching(DECILES, stratum, np.bincount(stratum, ability * present) / people)


def compare(
    scores: Scores, matching: Matching, contrasts: Sequence[Contrast], *, fewest: int = 1
) -> pd.DataFrame:
    """A row for each contrast and item. All rows share one false discovery rate.

    An item is tested only where `fewest` people of each group answered it.
    """
    strata = len(matching.scores)
    cell = (scores.right * scores.items + scores.item) * strata + matching.stratum[scores.person]

    def tally(group: np.ndarray) -> np.ndarray:
        counts = np.bincount(cell[group[scores.person]], minlength=2 * scores.items * strata)
        return counts.reshape(2, scores.items, strata)

    tests = pd.concat(
        [
            _test(np.stack([tally(each.reference), tally(each.focal)]), matching.scores, fewest)
            for each in contrasts
        ],
        keys=range(len(contrasts)),
        names=["contrast", "item"],
    ).reset_index()
    for prefix in ("", "nonuniform_"):
        tests[f"{prefix}q"] = benjamini_hochberg(tests[f"{prefix}p"].to_numpy())
        tests[f"{prefix}flagged"] = tests[f"{prefix}q"] <= FALSE_DISCOVERY_RATE
    return tests


def _test(counts: np.ndarray, scores: np.ndarray, fewest: int) -> pd.DataFrame:
    sizes = counts.sum((1, 3))
    uniform = mantel_haenszel(counts * (sizes.min(0) >= fewest)[:, None])
    tested, chi2 = ~np.isnan(uniform.p), np.full(len(uniform.p), np.nan)
    chi2[tested] = nonuniform_chi2(counts[:, :, tested], scores)
    return pd.DataFrame(
        {
            **vars(uniform),
            "ets_class": uniform.ets_class,
            "n_reference": sizes[0],
            "n_focal": sizes[1],
            "nonuniform_chi2": chi2,
            "nonuniform_p": chdtrc(1, chi2),
        }
    )


def benjamini_hochberg(p: np.ndarray) -> np.ndarray:
    """The lowest false discovery rate at which each test is flagged. A NaN is no test."""
    tests = np.count_nonzero(~np.isnan(p))
    order = np.argsort(p)[:tests]
    q = np.full(len(p), np.nan)
    q[order] = np.minimum.accumulate((p[order] * tests / np.arange(1, tests + 1))[::-1])[::-1]
    return q
