"""Estimate each wave's figures, and every item's change from one wave to another."""

from dataclasses import dataclass

import numpy as np

from weighting.estimation.answers import Answers
from weighting.estimation.differences import FALSE_DISCOVERY_RATE, Contrast, contrast, q_values
from weighting.estimation.scores import Scale, Scores
from weighting.estimation.shares import Estimates, estimate_among
from weighting.estimation.sides import Whole
from weighting.estimation.subgroups import Grouping
from weighting.estimation.uncertainty import uncertainty
from weighting.estimation.values import Values
from weighting.estimation.variance import Design


@dataclass(frozen=True)
class WaveMeans:
    """Hold each item's mean in one wave. Over `error`, its own error follows t on `df`."""

    value: np.ndarray
    error: np.ndarray
    df: np.ndarray
    n: np.ndarray


@dataclass(frozen=True)
class Wave:
    """Hold one wave's share of each option, and its mean and share who agree on each item."""

    name: str
    shares: Estimates
    mean: WaveMeans
    agree: WaveMeans


@dataclass(frozen=True)
class Change:
    """Hold each item's mean and share who agree in one wave, less those in an earlier one.

    `earlier` and `later` are the waves' places. `q` and `agree_q` each hold the false discovery
    rate over all of a run's changes in that figure.
    """

    earlier: int
    later: int
    mean: Contrast
    agree: Contrast
    q: np.ndarray
    agree_q: np.ndarray

    @property
    def is_real(self) -> np.ndarray:
        return self.q < FALSE_DISCOVERY_RATE


@dataclass(frozen=True)
class ByWave:
    """Hold what a run found wave by wave. `scales` has each item's, and `ranges` its length."""

    waves: list[Wave]
    changes: list[Change]
    scales: list[Scale | None]
    ranges: np.ndarray


def compared(count: int) -> list[tuple[int, int]]:
    """Pair each of `count` waves with the first, and with the one before it."""
    return [(earlier, later) for later in range(1, count) for earlier in sorted({0, later - 1})]


def by_wave(waves: Grouping, answers: Answers, scores: Scores, design: Design) -> ByWave:
    """Estimate each wave's figures as a domain, and the changes as contrasts of two."""
    numbers, agreeing = (
        Values.of(answers, each, design) for each in (scores.numbers, scores.agreeing)
    )
    members = [waves.codes == code for code in range(len(waves.levels))]
    found = [
        Wave(
            name,
            estimate_among(own, answers, design),
            *(_means(each.take(own[each.respondent])) for each in (numbers, agreeing)),
        )
        for name, own in zip(waves.levels, members, strict=True)
    ]
    pairs = compared(len(members))
    means, agrees = [], []
    for earlier, later in pairs:
        theirs = answers.among(members[earlier] | members[later])
        means.append(contrast(Whole(theirs, scores.numbers, design), members[later]))
        agrees.append(contrast(Whole(theirs, scores.agreeing, design), members[later]))
    q, agree_q = (q_values(np.array([each.p for each in own])) for own in (means, agrees))
    changes = [Change(*pairs[n], means[n], agrees[n], q[n], agree_q[n]) for n in range(len(pairs))]
    highest, lowest = (end.reduceat(scores.numbers, answers.starts) for end in (np.fmax, np.fmin))
    return ByWave(found, changes, scores.scales, highest - lowest)


def _means(values: Values) -> WaveMeans:
    found = values.averages()
    errors = uncertainty(values.influence_on(found), values.weight)
    return WaveMeans(found.mean, errors.se * errors.support.widening, errors.support.df, found.n)
