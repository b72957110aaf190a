"""Store what the server's clock says of blocks.

`Stopwatch` and `CoinWait` hold a time of day, so they are leases: each ends by itself in minutes.
"""

from django.db import models

from studies.models import Study
from surveys import keys
from surveys.models import Block, Link, Respondent


class Stopwatch(models.Model):
    """Time a block from its handing out until it is finished, or too old to be rushed."""

    id = keys.RandomKeyField(primary_key=True, help_text="The block's, which may still be a spare.")
    respondent = models.ForeignKey(Respondent, models.CASCADE, related_name="+")
    started_at = models.DateTimeField(db_index=True)
    read_elsewhere = models.FloatField(
        default=0, help_text="Seconds since the start that their other blocks' answers used up."
    )
    paid_elsewhere = models.FloatField(
        default=0, help_text="Seconds since the start that their other blocks' coins used up."
    )

    def __str__(self) -> str:
        return "A stopwatch"


class CoinWait(models.Model):
    """Hold back the coins of one block that was finished sooner than it could have been read."""

    id = keys.RandomKeyField(primary_key=True, default=keys.random_key)
    study = models.ForeignKey(Study, models.CASCADE, related_name="+", db_index=False)
    # No foreign key, or withdrawing would be a way to have every coin at once.
    holder = models.BigIntegerField(db_index=True, help_text="The respondent's key.")
    ends_at = models.DateTimeField()

    def __str__(self) -> str:
        return "A wait for coins"


class Rush(models.Model):
    """Mark a block whose answers arrived sooner than anyone could have read their questions."""

    id = keys.RandomKeyField(primary_key=True, default=keys.random_key)
    block = models.OneToOneField(Block, models.CASCADE)

    def __str__(self) -> str:
        return "A rushed block"


class LinkDay(models.Model):
    """Store how many people joined by a link on one day. Each count moves ten or more at a time."""

    link = models.ForeignKey(Link, models.CASCADE, related_name="+", db_index=False)
    day = models.DateField()
    joined = models.PositiveIntegerField(default=0, help_text="Shown rounded.")
    rushed = models.PositiveIntegerField(default=0, help_text="Those of them with a rushed block.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["link", "day"], name="link_day_once")]

    def __str__(self) -> str:
        return f"{self.link} on {self.day}"
