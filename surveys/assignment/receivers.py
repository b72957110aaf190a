"""Keep an item in the field exactly while it is approved."""

from typing import Any

from django.dispatch import receiver

from items import signals
from items.models import Item
from surveys.assignment.models import Tally


@receiver(signals.moved)
def follow_review(item: Item, **_: Any) -> None:
    """Put an item's approved wording into the field, or take it out, when its status moves."""
    if item.approved_revision_id is None:
        return
    Tally.objects.filter(item=item).update(is_live=False)
    if item.status == Item.Status.APPROVED:
        facts = {"item": item, "study_id": item.study_id, "kind": item.kind, "is_live": True}
        Tally.objects.update_or_create(revision_id=item.approved_revision_id, defaults=facts)
