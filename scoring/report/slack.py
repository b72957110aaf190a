"""Work out how many of a run's replies could differ without its failing a bar."""

import math
from collections.abc import Sequence

from scoring.kinds.registry import CHOICE_SCORES
from scoring.report.bars import Check
from scoring.stats.scores import BEST_CONSTANT


def slack(checks: Sequence[Check]) -> int | None:
    """Return how many choices could differ with every check still passed, or None if one fails."""
    if any(check.failure for check in checks):
        return None
    return min(map(_slack, checks))


def _slack(check: Check) -> int:
    """A score of choices is a mean of marks from 0 to 1. No such bound holds for the others."""
    if check.name not in CHOICE_SCORES:
        return 0
    score, margin = check.score, check.margin
    if check.is_skill:
        # Other replies can move the best constant too, so half of the margin is kept for that.
        margin *= (
            score.baselines["best_possible"].value - score.baselines[BEST_CONSTANT].value
        ) / 2
    return max(math.floor(margin * score.items * len(score.by_prompt)), 0)
