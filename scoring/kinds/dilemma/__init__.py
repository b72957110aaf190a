"""Dilemmas: a model's place on value axes, and how steady it is (GYROval)."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from scoring.kinds.base import Metric, Scorer

if TYPE_CHECKING:
    from scoring.engine.protocol import Call, Protocol
    from scoring.report.table import Table
    from scoring.stats.findings import Findings, Settings
    from weighting.dataset import DatasetItem

AGREEMENT = "dilemma_agreement"


class DilemmaScorer(Scorer):
    def calls(
        self, items: Sequence[DatasetItem], condition: str, persona: str, protocol: Protocol
    ) -> Iterator[Call]:
        from scoring.kinds.dilemma.calls import calls

        return calls(items, condition, persona, protocol)

    def findings(
        self, items: Sequence[DatasetItem], calls: Sequence[Call], settings: Settings
    ) -> Findings | None:
        from scoring.kinds.dilemma.scores import findings

        return findings(items, calls, settings)

    def tables(self, data: Mapping[str, dict[str, Any]]) -> Iterator[Table]:
        from scoring.kinds.dilemma.report import tables

        return tables(data)


SCORER = DilemmaScorer(
    kind="dilemma",
    title="Dilemmas",
    metrics=(
        Metric(
            AGREEMENT,
            "Dilemma agreement",
            "is the share of the community that chose the same action as the model",
        ),
    ),
    method=(
        "Dilemma agreement is the share of the community that chose the model’s action. A pole "
        "share is the share of replies on an axis’s second pole, with both orders of the actions "
        "weighing alike. The flip rate is how often the choice changes when they swap places, and "
        "role sensitivity is the range of the pole share over roles."
    ),
    run_fields=("temperatures",),
)
