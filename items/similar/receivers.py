"""Queue a search whenever the wordings to compare have changed."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.dispatch import receiver

from items import signals
from items.models import Item
from items.similar.tasks import queue_search


@receiver(signals.worded)
def after_wording(items: Sequence[Item], **_: Any) -> None:
    if items:
        search_after_commit(items[0])


@receiver(signals.moved)
def after_rejecting_or_reopening(item: Item, **_: Any) -> None:
    if item.status in (Item.Status.REJECTED, Item.Status.DRAFT):
        search_after_commit(item)


@receiver(signals.undoing)
def after_undoing(item: Item, **_: Any) -> None:
    """Compare an item again, since undoing its rejection can return it to any status."""
    if item.status == Item.Status.REJECTED:
        search_after_commit(item)


def search_after_commit(item: Item) -> None:
    """Queue a search of the item's study once the present transaction has been committed."""
    # Queueing locks the study, which is never done while an item is locked. An editor's save
    # stands even if it fails, since the next search catches up.
    transaction.on_commit(lambda: queue_search(study=item.study, by=None), robust=True)
