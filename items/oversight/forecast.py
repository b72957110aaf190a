"""Work out where the items stand against the quotas, and how long the rest will take."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Count, F, Q

from items.kinds import CHECKS
from items.models import Item
from items.oversight.throughput import start_of
from items.review.models import Review
from studies.models import Study

PACE_DAYS = 14
# A date further off than this says nothing, and could lie beyond the calendar.
MOST_DAYS = 3_650

Status = Item.Status
UNDECIDED = (*Item.IN_REVIEW, Status.DISPUTED)


@dataclass(frozen=True)
class Standing:
    stages: Counter[str]  # items by status, without the held ones
    held: int
    quota: int | None  # None if no topic has one
    toward_quota: int  # approved items, counting no topic beyond its quota
    undrafted: int  # what the quotas would lack even if every undecided item were approved

    @property
    def left(self) -> int:
        """Count the approvals still wanted or, with no quotas, the items still to decide."""
        if self.quota is None:
            return sum(self.stages[status] for status in UNDECIDED)
        return self.quota - self.toward_quota


@dataclass(frozen=True)
class Forecast:
    finished: int
    days: int  # over which they were finished
    days_left: int | None  # None if the pace is nil, or next to it
    ends_on: date | None

    @property
    def pace(self) -> float:
        return self.finished / self.days


def standing_of(study: Study) -> Standing:
    """Count a study's items by status, and against its topics' quotas."""
    stages: Counter[str] = Counter()
    by_topic: dict[int | None, Counter[str]] = defaultdict(Counter)
    held = 0
    groups = study.items.values_list("topic", "kind", "status", "is_held").annotate(Count("pk"))
    for topic, kind, status, is_held, count in groups:
        held += count * is_held
        stages[status] += count * (not is_held)
        if kind not in CHECKS:
            by_topic[topic][status] += count
    quotas = dict(study.topics.exclude(quota=None).values_list("pk", "quota"))
    toward = undrafted = 0
    for topic, quota in quotas.items():
        assert quota is not None
        counts = by_topic[topic]
        toward += min(counts[Status.APPROVED], quota)
        undrafted += max(quota - (counts.total() - counts[Status.REJECTED]), 0)
    return Standing(
        stages, held, sum(filter(None, quotas.values())) if quotas else None, toward, undrafted
    )


def forecast_of(study: Study, standing: Standing, today: date) -> Forecast:
    """Forecast when the review will end.

    It carries on the pace of the last days, or of all days if review began more recently.
    """
    reviews = Review.objects.filter(revision__item__study=study)
    start = start_of(today - timedelta(PACE_DAYS - 1))
    first = reviews.order_by("created_at").values_list("created_at", flat=True).first()
    days = max((today - max(first or start, start).date()).days + 1, 1)
    ended = Q(
        decision=Review.Decision.APPROVE,
        revision__item__status=Status.APPROVED,
        revision__item__approved_revision=F("revision"),
        revision__item__second_editor=F("editor"),
    )
    if standing.quota is None:
        ended |= Q(decision=Review.Decision.REJECT, revision__item__status=Status.REJECTED)
    else:
        ended &= Q(revision__item__topic__quota__gt=0) & ~Q(revision__item__kind__in=CHECKS)
    recent = reviews.filter(ended, created_at__gte=start)
    finished = recent.aggregate(items=Count("revision__item", distinct=True))["items"]
    days_left = math.ceil(standing.left * days / finished) if finished else None
    if days_left is None or days_left > MOST_DAYS:
        return Forecast(finished, days, None, None)
    return Forecast(finished, days, days_left, today + timedelta(days_left))
