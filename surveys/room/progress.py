"""Count the blocks that an event has finished together, so that no one person moves the count."""

from collections import Counter
from dataclasses import dataclass

from django.core.cache import cache

from coins.models import Venue
from surveys import finished_blocks
from surveys.dashboard.cells import BATCH
from surveys.models import Respondent
from surveys.room.models import RoomCount

KEPT_SECONDS = 20


@dataclass(frozen=True)
class Progress:
    blocks: int
    goal: int | None

    @property
    def is_reached(self) -> bool:
        return bool(self.goal and self.blocks >= self.goal)


def progress_at(event_id: int) -> Progress:
    """Return an event's finished blocks as of its latest batch, and its goal."""
    key = f"room:{event_id}"
    if (progress := cache.get(key)) is None:
        goal = Venue.objects.filter(event=event_id).values_list("goal", flat=True).first()
        blocks = sum(_latest_batch(event_id).values())
        progress = Progress(blocks - blocks % BATCH, goal)
        cache.set(key, progress, KEPT_SECONDS)
    return progress


def _latest_batch(event_id: int) -> dict[str, int]:
    """Return the stored count, first moving it on if ten people have finished a block since.

    Nobody has two blocks of one number, so ten more of any number are ten different people's.
    """
    stored = RoomCount.objects.filter(event=event_id).first() or RoomCount(event_id=event_id)
    by_link = finished_blocks.by_link(Respondent.objects.filter(link__event=event_id))
    now = {str(number): count for number, count in sum(by_link.values(), Counter[int]()).items()}
    if all(count - stored.by_number.get(number, 0) < BATCH for number, count in now.items()):
        return stored.by_number
    RoomCount.objects.get_or_create(event_id=event_id)
    # Of two processes that get here at once, only the first moves it.
    unmoved = RoomCount.objects.filter(event=event_id, batch=stored.batch)
    unmoved.update(by_number=now, batch=stored.batch + 1)
    return RoomCount.objects.get(event=event_id).by_number
