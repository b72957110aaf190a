"""Find the items that a model has yet to be asked about, and estimate what that would cost."""

from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, QuerySet

from items.crossgroup.comparisons import VARIANTS
from items.crossgroup.models import Comparison
from items.kinds import CHECKS, CHOICES
from items.models import Item
from llms.models import StoredEndpoint, endpoints_in_use
from llms.tokens import estimate_prompt_tokens
from studies.models import Study

_SAMPLE = 20
_REPLY_TOKENS = 12


@dataclass(frozen=True)
class Backlog:
    endpoint: StoredEndpoint
    items: int
    cost: float  # US dollars, if the model answers without reasoning

    @property
    def requests(self) -> int:
        return self.items * len(VARIANTS)


def comparable(study: Study) -> QuerySet[Item]:
    return study.items.filter(kind__in=CHOICES).exclude(kind__in=CHECKS)


def awaiting_review(study: Study) -> QuerySet[Item]:
    return comparable(study).filter(status__in=Item.IN_REVIEW, is_held=False)


def lacking(items: QuerySet[Item], *, model: str, persona: str) -> QuerySet[Item]:
    results = Comparison.objects.filter(model=model, persona=persona)
    return items.filter(~Exists(results.filter(revision=OuterRef("current_revision"))))


def backlogs(study: Study) -> list[Backlog]:
    """Return the backlog of each endpoint in use."""
    endpoints = list(endpoints_in_use(study))
    if not endpoints:
        return []
    waiting = awaiting_review(study)
    total = waiting.count()
    results = Comparison.objects.filter(
        revision__in=waiting.values("current_revision"), persona=study.persona
    )
    done = dict(results.values_list("model").annotate(Count("pk")))
    sample = [
        item.revision.wording for item in waiting.select_related("current_revision")[:_SAMPLE]
    ]
    sent = sum(
        estimate_prompt_tokens(variant.request("", wording, study.persona))
        for wording in sample
        for variant in VARIANTS
    ) // max(len(sample), 1)
    found = []
    for endpoint in endpoints:
        left = total - done.get(endpoint.model, 0)
        each = endpoint.cost(sent, _REPLY_TOKENS * len(VARIANTS))
        found.append(Backlog(endpoint, left, left * each))
    return found
