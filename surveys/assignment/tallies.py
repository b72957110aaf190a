"""Keep each wording's effective size, (Σw)² / Σw², as blocks come and go."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable

from surveys import sql

# One person from a group that has hardly turned up yet should not swamp an item's tally.
LIGHTEST, HEAVIEST = 0.05, 20

_ADD = """
UPDATE surveys_tally
SET answers = answers + %s, weights = weights + %s, squares = squares + %s, turn = turn + %s,
    size = CASE WHEN squares + %s > 1e-9
           THEN (weights + %s) * (weights + %s) / (squares + %s) ELSE 0 END
WHERE revision_id = %s
"""


def base(probability: float | None, mean_base_weight: float) -> float:
    """Return a respondent's base weight, from their probability of selection if they have one.

    The ticketed and the open sample each have a mean base weight of 1.
    """
    return 1 / (probability * mean_base_weight) if probability else 1


def as_stored(weight: float) -> float:
    """Return a weight clipped to `LIGHTEST` and `HEAVIEST`, and rounded to two digits."""
    return float(f"{min(max(weight, LIGHTEST), HEAVIEST):.2g}")


def add(revision_ids: Iterable[int], weight: float, rng: random.Random) -> None:
    """Count one more answer of this weight on each wording, and move it back in the queue."""
    count = int(weight > 0)
    _shift((revision, count, weight, weight**2, 1 + rng.random()) for revision in revision_ids)


def remove(revision_ids: Iterable[int], weight: float) -> None:
    """Take one answer of this weight off each wording's tally."""
    _shift((revision, -(weight > 0), -weight, -(weight**2), 0) for revision in revision_ids)


def reweigh(answers: Iterable[tuple[int, float, float]]) -> None:
    """Change the weights with which answers are counted.

    Each answer is its revision, the weight with which it was counted, and its new weight.
    """
    weights, squares = defaultdict[int, float](float), defaultdict[int, float](float)
    counts = Counter[int]()
    for revision, old, new in answers:
        counts[revision] += (new > 0) - (old > 0)
        weights[revision] += new - old
        squares[revision] += new**2 - old**2
    _shift((each, counts[each], weights[each], squares[each], 0) for each in weights)


def _shift(changes: Iterable[tuple[int, int, float, float, float]]) -> None:
    sql.run_each(
        _ADD,
        (
            (count, weight, square, turn, square, weight, weight, square, revision)
            for revision, count, weight, square, turn in changes
        ),
    )
