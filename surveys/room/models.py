"""Store the count that an event is shown."""

from django.db import models

from studies.models import Event


class RoomCount(models.Model):
    """Store an event's finished blocks as of its latest batch. It holds totals alone."""

    event = models.OneToOneField(Event, models.CASCADE, primary_key=True, related_name="+")
    batch = models.PositiveIntegerField(default=0, help_text="How often the count has moved.")
    by_number = models.JSONField(default=dict, help_text="How many finished each block number.")

    def __str__(self) -> str:
        return f"The count at {self.event}"
