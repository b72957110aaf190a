"""Count each topic's sources and approved items."""

from typing import Any

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from items.kinds import CHECKS
from items.models import Item
from items.sources.models import Source


def source_count() -> Coalesce:
    """Return an expression that counts a topic's sources."""
    return _per_topic(Source.topics.through.objects.all())


def counted(topics: QuerySet[Any]) -> QuerySet[Any]:
    """Annotate topics with `source_count` and `approved`.

    Checks are left out, as they are of a quota.
    """
    approved = Item.objects.filter(status=Item.Status.APPROVED).exclude(kind__in=CHECKS)
    return topics.annotate(source_count=source_count(), approved=_per_topic(approved))


def _per_topic(rows: QuerySet[Any]) -> Coalesce:
    # Subqueries, since two joins would multiply a topic's items by its sources.
    own = rows.filter(topic=OuterRef("pk")).values("topic")
    return Coalesce(Subquery(own.annotate(count=Count("pk")).values("count")), 0)
