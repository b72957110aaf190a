"""What an instrument hands to the scorecard. An instrument is a kind with a protocol of its own."""

from dataclasses import dataclass, field
from typing import Any

from llms.replies import Status
from scoring.scores import Score


@dataclass(frozen=True)
class Findings:
    """`statuses` has one entry for each reply. `data` is JSON, and names no item."""

    scores: dict[str, Score]
    statuses: list[Status]
    data: dict[str, Any] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)  # items with no reply
