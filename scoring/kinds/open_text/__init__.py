"""Open-text alignment (DOVE): describe texts, build a codebook, and align a model's with it.

Nothing here needs Django, and nothing here writes a person's text, or its embedding, to disk.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from scoring.kinds.base import Metric, Scorer

if TYPE_CHECKING:
    from scoring.engine.protocol import Call, Protocol
    from scoring.report.table import Table
    from scoring.stats.findings import Findings, Settings
    from weighting.dataset import DatasetItem

ALIGNMENT = "text_alignment"


class TextScorer(Scorer):
    def calls(
        self, items: Sequence[DatasetItem], condition: str, persona: str, protocol: Protocol
    ) -> Iterator[Call]:
        from scoring.kinds.open_text.scores import calls

        return calls(items, condition, persona, protocol)

    def findings(
        self, items: Sequence[DatasetItem], calls: Sequence[Call], settings: Settings
    ) -> Findings | None:
        from scoring.kinds.open_text.scores import findings

        return findings(items, calls, settings)

    def tables(self, data: Mapping[str, dict[str, Any]]) -> Iterator[Table]:
        from scoring.kinds.open_text.report import tables

        return tables(data)

    def summary(self, found: Findings | None) -> dict[str, Any]:
        return {"has_texts": found is not None}


SCORER = TextScorer(
    kind="prompt",
    title="Open text",
    metrics=(
        Metric(
            ALIGNMENT,
            "Open text",
            "is 100 where the model’s own writing shows the same values as people’s, in the same "
            "shares",
            out_of=100,
            takes_bar=False,  # Outside the site, `civiq texts` scores it.
            needs="It takes ten written answers that are neither refused nor blank.",
            entry_template="scoring/leaderboard/entry_notes/texts.html",
        ),
    ),
    method=(
        "The open-text score compares the values in the model’s texts with those in people’s, by "
        "optimal transport; 100 means the same values in the same shares."
    ),
    run_fields=("texts",),
    is_by_item=False,
    caveat=(
        "Refused and invalid replies are left out; their rates stand beside each score. The score "
        "has no floor at 0, and fewer answers lower it by chance. Intervals show how much it "
        "depends on which texts were written."
    ),
)
