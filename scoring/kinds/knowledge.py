"""Knowledge items: one of several options is correct."""

from typing import TYPE_CHECKING

from scoring.kinds.base import ChoiceScorer, Marks, Metric, Threshold

if TYPE_CHECKING:
    from weighting.dataset import DatasetItem


class KnowledgeScorer(ChoiceScorer):
    def marks(self, item: "DatasetItem") -> dict[str, Marks]:
        from scoring.stats import metrics

        if item.answer is None:
            return {}
        rivals = {
            "chance": 1 / len(item.options),
            "community": None if item.shares is None else item.shares[item.answer - 1],
        }
        return {"cka": Marks(metrics.cka(len(item.options), item.answer).tolist(), rivals)}


SCORER = KnowledgeScorer(
    kind="knowledge",
    title="Knowledge",
    metrics=(
        Metric("cka", "CKA", "is the share of knowledge questions that the model answers rightly"),
    ),
    threshold=Threshold(0.7, "Knowledge score", "For CKA. CIVIQ uses 0.7, and KorNAT 0.6."),
    method="CKA is the share of knowledge items answered rightly.",
    paraphrases="knowledge",
    topic="theme",
)
