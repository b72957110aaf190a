"""Set quotas: how many approved items each topic should end with."""

from dataclasses import dataclass

from django.db import transaction

from items import access, quotas
from items.topics import counts
from items.topics.models import Topic
from items.topics.pool import locked, quota_fault, refresh_queues
from studies import audit
from studies.errors import Refused
from studies.models import Study, User
from tabular.plurals import counted

KEYWORDS = "keywords"
# What a total can be spread over: each pool, or both pools of keywords together.
SCOPES = {
    KEYWORDS: (Topic.Pool.TIMELY, Topic.Pool.CONFLICT),
    **{pool.value: (pool,) for pool in Topic.Pool},
}


@dataclass(frozen=True)
class Spread:
    total: int
    topics: int

    def __str__(self) -> str:
        each, extra = divmod(self.total, self.topics)
        shares = (
            f"{each + 1:,} for {extra:,} of them, and {each:,} for the rest"
            if extra
            else f"{each:,} each"
        )
        return (
            f"Spread {counted(self.total, 'item')} over {counted(self.topics, 'topic')}: {shares}."
        )


@transaction.atomic
def set_quota(*, topic: Topic, quota: int | None, by: User | None) -> None:
    """Set or clear a topic's quota. With no quota, all of a topic's items are reviewed."""
    access.SET_QUOTAS.require(by, topic.study)
    if fault := quota_fault(quota):
        raise Refused(fault)
    topic = locked(topic)
    if topic.quota != quota:
        Topic.objects.filter(pk=topic.pk).update(quota=quota)
        quotas.refresh(topic)
        said = "none" if quota is None else quota
        audit.record("topic.quota_set", topic, study=topic.study, by=by, quota=said)


@transaction.atomic
def spread(*, study: Study, total: int, scope: str, category: str = "", by: User | None) -> Spread:
    """Give the topics in `scope` quotas that differ by at most one and add up to `total`.

    The larger quotas go where they are easiest to meet: to the topics with most approved items,
    then to those with most sources.
    """
    access.SET_QUOTAS.require(by, study)
    if fault := quota_fault(total):
        raise Refused(fault)
    Study.lock(study.pk)
    chosen = study.topics.filter(pool__in=SCOPES[scope])
    if category:
        chosen = chosen.filter(category=category)
    topics = list(counts.counted(chosen).order_by("-approved", "-source_count", "pk"))
    if not topics:
        raise Refused("No topic is in that pool and category; choose others, or add topics first.")
    each, extra = divmod(total, len(topics))
    changed = []
    for place, topic in enumerate(topics):
        if topic.quota != (quota := each + (place < extra)):
            topic.quota = quota
            changed.append(topic)
    Topic.objects.bulk_update(changed, ["quota"], batch_size=200)
    refresh_queues(study, changed)
    if changed:
        subject = ", ".join(filter(None, (scope, category)))
        audit.record("quotas.spread", subject, study=study, by=by, items=total, topics=len(topics))
    return Spread(total, len(topics))
