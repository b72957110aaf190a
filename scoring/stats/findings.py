"""What grading is told, and what an instrument hands back to the scorecard."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from llms.replies.choice import Status
from scoring.engine.protocol import Call
from scoring.kinds.registry import THRESHOLDS
from scoring.stats.scores import Score

if TYPE_CHECKING:
    import pandas as pd

    from scoring.kinds.open_text.alignment import Alignment


@dataclass(frozen=True)
class Settings:
    thresholds: Mapping[str, float] = field(default_factory=THRESHOLDS.copy)  # by kind of item
    seed: int = 0
    # No dataset holds people's written answers, so only their keeper can score a model's.
    align: Callable[[Sequence[Call]], "Alignment | None"] | None = None


@dataclass(frozen=True)
class Findings:
    """`statuses` has one entry for each reply. `data` is JSON; it and `notes` name no item."""

    scores: dict[str, Score]
    statuses: list[Status]
    data: dict[str, Any] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)  # items with no reply
    notes: list[str] = field(default_factory=list)
    files: dict[str, "pd.DataFrame"] = field(default_factory=dict)  # tables for the run's folder
    by_score: dict[str, list[Status]] = field(default_factory=dict)  # where tasks differ

    def statuses_of(self, score: str) -> list[Status]:
        return self.by_score.get(score, self.statuses)
