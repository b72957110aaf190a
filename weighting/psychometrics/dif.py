"""Find items that two groups of the same ability answer differently.

This is called differential item functioning, or DIF. The Mantel-Haenszel test and the ETS classes
are Holland and Wainer's. The logistic test finds a gap between groups that changes with ability.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc, expit
from scipy.stats import false_discovery_control

from tabular.steps import steps
from weighting.psychometrics import rasch
from weighting.psychometrics.rasch import Scores

DELTA_PER_LOGIT = -2.35
LEVEL = 0.05

MOST_ROUNDS = 50
LONGEST_STEP = 4

FALSE_DISCOVERY_RATE = 0.05
TOTAL_SCORE, DECILES = "total score", "Rasch ability deciles"


@dataclass(frozen=True)
class MantelHaenszel:
    """This holds the Mantel-Haenszel test of each item.

    An entry is NaN where no stratum holds both groups and both outcomes.
    """

    odds_ratio: np.ndarray
    chi2: np.ndarray
    p: np.ndarray
    delta: np.ndarray
    delta_se: np.ndarray

    @property
    def ets_class(self) -> np.ndarray:
        """Class each item as A, B or C.

        An infinite delta has no standard error, so it reaches B at most.
        """
        size = np.abs(self.delta)
        is_negligible = (size < 1) | (self.p >= LEVEL)
        is_large = (size >= 1.5) & (size - 1 > 1.645 * self.delta_se)
        return np.select([np.isnan(self.p), is_negligible, is_large], ["", "A", "C"], "B")


@np.errstate(divide="ignore", invalid="ignore")
def mantel_haenszel(counts: np.ndarray) -> MantelHaenszel:
    """Test each item for a gap between the groups that is the same at every ability.

    `counts` is (reference, focal) × (wrong, right) × items × strata. The odds ratio is reference
    over focal, and its variance is Robins, Breslow and Greenland's.
    """
    (b, a), (d, c) = counts * (counts.sum((0, 1)) > 1).astype(float)
    n = np.maximum(a + b + c + d, 2)  # an empty stratum adds nothing to any sum
    deviation = np.abs((a - (a + b) * (a + c) / n).sum(1))
    variance = ((a + b) * (c + d) * (a + c) * (b + d) / (n**2 * (n - 1))).sum(1)
    # Rounding must not decide whether a deviation of exactly a half is corrected.
    corrected = deviation - 0.5 * (deviation > 0.5 - 1e-9)
    chi2 = corrected**2 / np.where(variance > 0, variance, np.nan)
    r, s, agreeing = a * d / n, b * c / n, (a + d) / n
    above, below = r.sum(1), s.sum(1)
    log_variance = (
        (agreeing * r).sum(1) / above**2
        + (agreeing * s + (1 - agreeing) * r).sum(1) / (above * below)
        + ((1 - agreeing) * s).sum(1) / below**2
    ) / 2
    return MantelHaenszel(
        odds_ratio=above / below,
        chi2=chi2,
        p=chdtrc(1, chi2),
        delta=DELTA_PER_LOGIT * np.log(above / below) + 0.0,  # never minus zero
        delta_se=-DELTA_PER_LOGIT * np.sqrt(log_variance),
    )


def nonuniform_chi2(counts: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Test each item for a gap between the groups that changes with ability.

    The result is the likelihood ratio, on 1 degree of freedom, for score × group after both alone.
    `counts` is (reference, focal) × (wrong, right) × items × strata, and `scores` is by stratum.
    """
    score = np.tile((scores - scores.mean()) / (scores.std() or 1), 2)
    group = np.repeat([-0.5, 0.5], len(scores))
    design = np.column_stack([np.ones(len(score)), score, group, score * group])
    rights, asked = np.hstack([*counts[:, 1]]), np.hstack([*counts.sum(1)])
    gain = _log_likelihood(design, rights, asked) - _log_likelihood(design[:, :3], rights, asked)
    return np.maximum(2 * gain, 0)


def _log_likelihood(design: np.ndarray, rights: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """Maximise each item's likelihood, by Newton's method on all of them at once.

    Where the score separates right from wrong the coefficients run off, but the likelihood has a
    limit. So an item is done when a step would gain nothing.
    """
    terms = design.shape[1]
    products = (design[:, :, None] * design[:, None, :]).reshape(len(design), -1)
    beta, going = np.zeros((len(rights), terms)), np.arange(len(rights))
    for _ in range(MOST_ROUNDS):
        chance = expit(beta[going] @ design.T)
        expected = asked[going] * chance
        slope = (rights[going] - expected) @ design
        information = ((expected * (1 - chance)) @ products).reshape(-1, terms, terms)
        step = np.linalg.solve(information + 1e-9 * np.eye(terms), slope[..., None])[..., 0]
        beta[going] += step / np.maximum(np.abs(step).max(1, keepdims=True) / LONGEST_STEP, 1)
        going = going[(slope * step).sum(1) > 1e-8]
        if not len(going):
            break
    logit = beta @ design.T
    return (rights * logit - asked * np.logaddexp(0, logit)).sum(1)


@dataclass(frozen=True)
class Matching:
    """A matching gives each person's stratum of ability, and each stratum's score."""

    name: str
    stratum: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True)
class Contrast:
    """A contrast is two groups to compare, each as a mask over people."""

    reference: np.ndarray
    focal: np.ndarray


def match(scores: Scores, model: rasch.Rasch | None = None) -> Matching:
    """Sort people into strata of like ability.

    The studied item counts toward the score. `model` saves fitting one that is at hand.
    """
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
    """Test every item in every contrast, a row each. All rows share one false discovery rate.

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
            for each in steps(contrasts, "comparison")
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
    """Return the lowest false discovery rate at which each test is flagged. A NaN is no test."""
    tested, q = ~np.isnan(p), np.full(len(p), np.nan)
    q[tested] = false_discovery_control(p[tested])
    return q
