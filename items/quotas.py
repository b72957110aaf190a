"""Hold a topic's items out of the queue once it has enough, and let them back if it falls short."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import Count

from items.kinds import CHECKS
from items.models import Item
from items.topics.models import Topic


def holds(topic: Topic | None, item: Item) -> bool:
    """Tell whether an item stays out of the queue because its topic has enough."""
    if topic is None or item.rules.is_check:
        return False
    return item.status in _held_statuses(topic.fill)


def refresh(topic: Topic | None) -> None:
    """Work out again how full a topic is, and which of its items are held.

    Call this in the transaction that changes a topic's quota, or its items' statuses.
    """
    if topic is not None:
        refresh_locked([Topic.objects.select_for_update().get(pk=topic.pk)])


def refresh_locked(topics: Collection[Topic]) -> None:
    """Refresh topics that this transaction has just read and locked."""
    counted = Item.objects.filter(
        topic__in=[topic for topic in topics if topic.quota is not None],
        status__in=[Item.Status.APPROVED, *Item.SECOND_ROUND],
    ).exclude(kind__in=CHECKS)
    counts: dict[int | None, dict[str, int]] = defaultdict(dict)
    for key, status, count in counted.values_list("topic", "status").annotate(Count("pk")):
        counts[key][status] = count
    for topic in topics:
        if (fill := _fill(topic, counts[topic.pk])) != topic.fill:
            Topic.objects.filter(pk=topic.pk).update(fill=fill)
            topic.items.filter(is_held=True).update(is_held=False)
            held = topic.items.filter(status__in=_held_statuses(fill)).exclude(kind__in=CHECKS)
            held.update(is_held=True)


def _fill(topic: Topic, counts: dict[str, int]) -> Topic.Fill:
    if topic.quota is None:
        return Topic.Fill.OPEN
    if counts.get(Item.Status.APPROVED, 0) >= topic.quota:
        return Topic.Fill.MET
    return Topic.Fill.ENOUGH_IN_REVIEW if sum(counts.values()) >= topic.quota else Topic.Fill.OPEN


def _held_statuses(fill: int) -> tuple[Item.Status, ...]:
    if fill == Topic.Fill.MET:
        return Item.IN_REVIEW
    return (Item.Status.DRAFT,) if fill == Topic.Fill.ENOUGH_IN_REVIEW else ()
