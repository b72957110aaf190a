"""Define what a study counts as careless, and the two presets."""

from dataclasses import dataclass

BY_RATE, BY_KORNAT = "rate", "kornat"

# By the name of a column of flags. Exports carry these words.
REASONS = {
    "attention": "attention checks",
    "consistency": "consistency pairs",
    "unchecked": "too few checks",
    "speeding": "speeding",
    "straight": "straight-lining",
    "rushed": "rushed blocks",
}


@dataclass(frozen=True)
class Rules:
    """Hold the limits beyond which a respondent is flagged.

    A percentage is the most that a careful person is taken to reach. None turns its rule off.
    """

    method: str = BY_RATE
    attention_percent: int | None = 10
    pair_percent: int | None = 20
    fast_percent: int | None = 30
    fast_seconds: float = 2
    run_percent: int | None = 25
    run_length: int = 10
    rushed_percent: int | None = 10
    # How often someone exactly at a rate's limit may be flagged by bad luck.
    chance_percent: float = 2


PRESETS = {
    BY_RATE: Rules(),
    BY_KORNAT: Rules(BY_KORNAT, fast_percent=None, run_percent=None),
}

LIMITS = {
    "attention_percent": (0, 99),
    "pair_percent": (0, 99),
    "fast_percent": (0, 99),
    "fast_seconds": (0.1, 30),
    "run_percent": (0, 99),
    "rushed_percent": (0, 99),
    "run_length": (5, 100),
    "chance_percent": (0.01, 50),
}
