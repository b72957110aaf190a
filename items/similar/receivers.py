"""Queue a search whenever the wordings to compare have changed."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.dispatch import receiver

from items import signals
from items.models import Item
from items.review.models import Step
from items.similar.tasks import queue_search


@receiver(signals.worded)
def after_wording(items: Sequence[Item], **_: Any) -> None:
    if items:
        search_after_commit(items[0])


@receiver(signals.moved)
def after_rejecting_or_reopening(items: Sequence[Item], **_: Any) -> None:
    if any(item.status in (Item.Status.REJECTED, Item.Status.DRAFT) for item in items):
        search_after_commit(items[0])


@receiver(signals.undoing)
def after_undoing(steps: Sequence[Step], **_: Any) -> None:
    """Compare the items again, since undoing a rejection can return one to any status."""
    if any(step.item.status == Item.Status.REJECTED for step in steps):
        search_after_commit(steps[0].item)


def search_after_commit(item: Item) -> None:
    """Queue a search of the item's study once the present transaction has been committed."""
    # Queueing locks the study, which is never done while an item is locked. An editor's save
    # stands even if it fails, since the next search catches up.
    transaction.on_commit(lambda: queue_search(study=item.study, by=None), robust=True)
