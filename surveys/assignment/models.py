"""Store how well each wording in the field is covered so far."""

import random

from django.db import models

from items.models import Item, Revision
from studies.models import Study


def first_turn() -> float:
    """Return a random tie-breaker for a new tally."""
    return random.random()


class Tally(models.Model):
    """Store sums of provisional weights over a wording's answers, and over its leased questions."""

    revision = models.OneToOneField(Revision, models.CASCADE, primary_key=True)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    study = models.ForeignKey(Study, models.CASCADE, related_name="tallies", db_index=False)
    kind = models.CharField(max_length=20)
    is_live = models.BooleanField(help_text="It is the wording of an item that is approved now.")
    weights = models.FloatField(default=0)
    squares = models.FloatField(default=0)
    size = models.FloatField(default=0, help_text="The effective size: weights² / squares.")
    turn = models.FloatField(
        default=first_turn, help_text="Breaks ties. It grows at random with each handing out."
    )

    class Meta:
        indexes = [
            models.Index(
                fields=["study", "kind", "size", "turn"],
                condition=models.Q(is_live=True),
                name="least_covered",
            )
        ]

    def __str__(self) -> str:
        return f"The tally of {self.revision}"
