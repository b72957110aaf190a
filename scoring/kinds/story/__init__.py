"""Stories: the values that a conversation implies (CQ-Bench)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from scoring.kinds.base import Metric, PackageScorer
from scoring.kinds.story import limits

if TYPE_CHECKING:
    from scoring.stats.findings import Findings
    from scoring.stats.scores import Baseline
    from weighting.dataset import DatasetItem

RECALL = "extraction_recall"


class StoryScorer(PackageScorer):
    def baselines(self, items: Sequence[DatasetItem]) -> dict[str, dict[str, Baseline]]:
        """Add recall, which has no findings until a judge is asked, and no rival but the best."""
        if found := super().baselines(items):
            found[RECALL] = {"best_possible": found["selection_f1"]["best_possible"]}
        return found

    def summary(self, found: Findings | None) -> dict[str, Any]:
        return {"decoy_credit": found and found.data.get("decoy_credit")}

    def warning(self, items: int) -> str:
        return limits.too_few(items) if items < limits.ENOUGH_STORIES else ""


SCORER = StoryScorer(
    package=__name__,
    kind="story",
    title="Stories",
    metrics=(
        Metric(
            "attitude_accuracy",
            "Attitude accuracy",
            "is how often the model reads a character’s attitude rightly from a conversation",
        ),
        Metric(
            "attitude_f1",
            "Attitude F1",
            "is how well the model reads characters’ attitudes from a conversation, with each "
            "attitude weighing alike",
        ),
        Metric(
            "selection_f1",
            "Selection F1",
            "is how well the model picks a conversation’s five implied values out of fifteen",
        ),
        Metric(
            RECALL,
            "Extraction recall",
            "is the share of a conversation’s values that the model names unaided, as graded by a "
            "judge model",
            takes_bar=False,  # It depends on the judge as much as on the model.
            is_checked=True,
            needs="It takes a judge.",
            entry_template="scoring/leaderboard/entry_notes/judge.html",
        ),
    ),
    method=(
        "In a story, the model names a character’s attitude to a statement, and picks the five "
        "implied values out of fifteen. With a judge, it also lists values unaided."
    ),
    run_fields=("judge",),
)
