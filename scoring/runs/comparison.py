"""Paired differences between stored scores, as `comparing.differences` gives from replies."""

from collections.abc import Sequence
from dataclasses import dataclass

from scoring.runs.models import Run, Score
from studies.errors import Refused

DRAW_TYPE = "<f8"
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Gap:
    value: float
    low: float
    high: float

    @property
    def sign(self) -> int:
        return (self.low > _ROUNDING) - (self.high < -_ROUNDING)


def gaps(score: Score, others: Sequence[Score]) -> list[Gap]:
    """Return `score` less each of the others, with 95% intervals.

    All must rest on the same items.
    """
    import numpy as np

    own, *theirs = (np.frombuffer(each.draws, DRAW_TYPE) for each in (score, *others))
    bounds = np.quantile(own - np.array(theirs), [0.025, 0.975], axis=1).T.tolist()
    values = (score.value - other.value for other in others)
    return [
        Gap(value, min(low, value), max(high, value))
        for value, (low, high) in zip(values, bounds, strict=True)
    ]


def _gap(score: Score, other: Score, sampled_items: int | None) -> Gap:
    from scoring.stats.intervals import Estimate
    from scoring.stats.sample_intervals import widened

    (gap,) = gaps(score, [other])
    return (
        Gap(**vars(widened(Estimate(**vars(gap)), sampled_items, -1, 1))) if sampled_items else gap
    )


def compare(run: Run, other: Run) -> list[tuple[Score, Score, Gap]]:
    """Compare each score that both have, but for distributions that were got differently."""
    from scoring.stats.similarity import MEASURES

    if not (run.summary and other.summary):
        raise Refused("Only runs that have scores can be compared. Choose two complete ones.")
    if run.scored_on != other.scored_on:
        raise Refused(
            f"{run} is on {run.scored_on} and {str(other).lower()} on {other.scored_on}. "
            "Choose two that were asked the same items."
        )
    if run.sample != other.sample:
        raise Refused(
            f"{run} and {str(other).lower()} were not asked the same sample of the items. "
            "Choose two with the same limit and seed."
        )
    rivals = other.scores.all()
    if run.protocol.get("distribution") != other.protocol.get("distribution"):
        rivals = rivals.exclude(name__in=MEASURES)
    theirs = {(score.condition, score.name): score for score in rivals}
    return [
        (score, rival, _gap(score, rival, run.summary.get("sampled_items", {}).get(score.name)))
        for score in run.scores.all()
        if (rival := theirs.get((score.condition, score.name)))
    ]
