"""Store how well each wording in the field is covered so far, and what blocks should hold."""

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
    is_audited = models.BooleanField(default=False, help_text="It wants enough answers for DIF.")
    answers = models.IntegerField(default=0, help_text="How many have a weight above zero.")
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
            ),
            models.Index(
                fields=["study", "kind", "answers", "turn"],
                condition=models.Q(is_live=True, is_audited=True),
                name="least_audited",
            ),
        ]

    def __str__(self) -> str:
        return f"The tally of {self.revision}"


class AuditChoice(models.Model):
    """Store that staff put an item into the audit for DIF, or took it out."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="+")
    is_audited = models.BooleanField()

    def __str__(self) -> str:
        return f"The choice for {self.item}"


class Mix(models.Model):
    """Store how blocks are shared out, as last worked out from the tallies. It can be deleted."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    shares = models.JSONField(help_text="For each queue: its kind, if it is the audit, its share.")
    items = models.PositiveIntegerField(help_text="How many were in the field.")
    bank = models.BigIntegerField(help_text="The sum of their revisions’ keys, to tell a change.")

    def __str__(self) -> str:
        return f"The mix of {self.study}"
