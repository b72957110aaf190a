"""The bank hears of new wordings here, so that search finds them."""

from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from items import signals
from items.bank import index
from items.models import Item


@receiver(signals.worded)
def keep_searchable(items: Sequence[Item], **_: Any) -> None:
    """Put the items in the search index's backlog."""
    if items:
        index.note(items[0].study_id, (item.pk for item in items))
