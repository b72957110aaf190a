"""What grading is told, and what a scorer hands back to the scorecard."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from llms.replies.choice import Reading, Status
from scoring.engine.protocol import Call
from scoring.kinds.registry import DEFAULT_THRESHOLDS
from scoring.stats.scores import Score

if TYPE_CHECKING:
    import pandas as pd

    from llms.replies.ahead import Known
    from scoring.kinds.open_text.alignment import Alignment


@dataclass(frozen=True)
class Settings:
    """These settings hold for the grading of a whole run."""

    thresholds: Mapping[str, float] = field(default_factory=DEFAULT_THRESHOLDS.copy)  # by kind
    seed: int = 0
    # No dataset holds people's written answers, so only their keeper can score a model's.
    align: Callable[[Sequence[Call]], "Alignment | None"] | None = None
    prompts: Sequence[int] = (1,)  # the paraphrases under which any choice was asked
    progress: Callable[[str, int, int], None] = lambda stage, done, total: None
    known: "Known | None" = None  # gives the readings that are made ahead


@dataclass(frozen=True)
class Findings:
    """Findings are one kind's scores under one prompt condition, with what stands behind them.

    `statuses` has one entry for each reply. `data` is JSON; it and `notes` name no item.
    """

    scores: dict[str, Score]
    statuses: list[Status]
    data: dict[str, Any] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)  # items with no reply
    notes: list[str] = field(default_factory=list)
    files: dict[str, "pd.DataFrame"] = field(default_factory=dict)  # tables for the run's folder
    by_score: dict[str, list[Status]] = field(default_factory=dict)  # where tasks differ
    # Of a kind that is scored by one choice: for each item, an entry for each prompt.
    replies: dict[str, list[str | None]] = field(default_factory=dict)
    readings: dict[str, list[Reading]] = field(default_factory=dict)

    def statuses_of(self, score: str) -> list[Status]:
        return self.by_score.get(score, self.statuses)
