"""Store coin rules, rewards and the ledger.

Wallets, entries, admissions and people have random keys and at most a date. They are written only
at a desk or a door, never together with a respondent's row, and never with an audit entry, which
has a time of day.
"""

from typing import Any

from django.db import models
from django.db.models import F, Q

from coins import money
from studies.keys import RandomKeyField, random_key
from studies.models import Event, Study, User, WrittenOnce

MOST_COINS = 999  # what a wallet code has digits for


class Scheme(models.Model):
    """Store a study's coin rules. Its row is also the lock on the study's ledger."""

    class State(models.TextChoices):
        DRAFT = "draft", "Not started"
        RUNNING = "running", "Running"
        CLOSED = "closed", "Closed"

    class Scope(models.TextChoices):
        STUDY = "study", "Over the whole study"
        EVENT = "event", "At each event"

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="scheme")
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    per_block = models.PositiveSmallIntegerField("coins for each block", default=10)
    cap = models.PositiveSmallIntegerField(
        default=100, help_text="The most that one wallet earns, and that one person redeems."
    )
    scope = models.CharField(
        "a person’s limit holds", max_length=10, choices=Scope, default=Scope.STUDY
    )
    alternative = models.CharField(
        "alternative to a photo ID",
        max_length=300,
        blank=True,
        help_text="What the desk checks and types instead. Leave it empty to allow none.",
    )
    currency = models.CharField(max_length=3, blank=True, help_text="Its code in ISO 4217.")
    key_check = models.CharField(
        max_length=16, blank=True, help_text="Names the file with the key for ID numbers."
    )

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(cap__lte=MOST_COINS), name="cap_fits")]

    def __str__(self) -> str:
        return f"The coin rules of {self.study}"

    def save(self, *args: Any, **options: Any) -> None:
        self.currency = self.currency or money.currency_in(self.study.time_zone)
        super().save(*args, **options)

    def earned(self, finished_blocks: int) -> int:
        """Return the coins that this many finished blocks earn, up to the cap."""
        return min(finished_blocks * self.per_block, self.cap)


class Reward(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="rewards")
    name = models.CharField(max_length=100)
    price = models.PositiveSmallIntegerField("price in coins")
    cost = models.DecimalField("cost of one", max_digits=9, decimal_places=2, default=0)

    class Meta:
        ordering = ["price", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["study", "name"], name="reward_once"),
            models.CheckConstraint(condition=Q(price__gt=0), name="reward_has_price"),
        ]

    def __str__(self) -> str:
        return self.name


class Venue(models.Model):
    """Store a place where rewards are handed over: an event, or the standing desk.

    It may have many desks.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="venues")
    event = models.OneToOneField(Event, models.PROTECT, null=True)
    capacity = models.PositiveIntegerField(
        null=True, blank=True, help_text="How many people the door admits. Empty for no limit."
    )
    goal = models.PositiveIntegerField(
        "shared goal", null=True, blank=True, help_text="Blocks; respondents see the progress."
    )
    budget = models.DecimalField(max_digits=11, decimal_places=2, null=True, blank=True)

    class Meta:
        ordering = [F("event__held_on").asc(nulls_last=True), "pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["study"], condition=Q(event=None), name="one_standing_desk"
            )
        ]

    def __str__(self) -> str:
        return self.event.name if self.event else "Standing desk"


class Stock(models.Model):
    venue = models.ForeignKey(Venue, models.CASCADE, related_name="stock")
    reward = models.ForeignKey(Reward, models.CASCADE, related_name="stock")
    supplied = models.PositiveIntegerField(default=0)
    handed = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["reward__price", "reward"]
        constraints = [
            models.UniqueConstraint(fields=["venue", "reward"], name="stock_once"),
            models.CheckConstraint(condition=Q(handed__lte=F("supplied")), name="stock_holds"),
        ]

    def __str__(self) -> str:
        return f"{self.reward} at {self.venue}"

    @property
    def left(self) -> int:
        return self.supplied - self.handed


class Wallet(models.Model):
    """Store a wallet's balance, from when its voucher is first shown at a desk."""

    id = RandomKeyField(primary_key=True, help_text="A keyed hash of the wallet's number.")
    study = models.ForeignKey(Study, models.CASCADE, related_name="wallets")
    credited = models.PositiveSmallIntegerField(default=0)
    balance = models.PositiveSmallIntegerField(default=0)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(balance__lte=F("credited")), name="balance_holds")
        ]

    def __str__(self) -> str:
        return "A wallet"


class Entry(WrittenOnce):
    """Store one line of the ledger. A mistake is put right by a further line, never by a change."""

    class Kind(models.TextChoices):
        CREDIT = "credit"
        REDEMPTION = "redemption"
        REVERSAL = "reversal"
        FREEING = "freeing"  # of the person's limit, after a reversal that was made without the ID

    id = RandomKeyField(primary_key=True, default=random_key, help_text="The form's nonce.")
    wallet = models.ForeignKey(Wallet, models.PROTECT, related_name="entries")
    venue = models.ForeignKey(Venue, models.PROTECT, related_name="entries")
    kind = models.CharField(max_length=10, choices=Kind)
    coins = models.SmallIntegerField(help_text="What it adds to the balance.")
    reward = models.ForeignKey(Reward, models.PROTECT, null=True, related_name="entries")
    cost = models.DecimalField(
        max_digits=9, decimal_places=2, default=0, help_text="What it adds to the money spent."
    )
    seal = models.CharField(
        max_length=16, blank=True, help_text="Confirms the ID, given that and the wallet's code."
    )
    without_photo_id = models.BooleanField(default=False)
    reverses = models.OneToOneField("self", models.PROTECT, null=True, related_name="reversal")
    reason = models.CharField(max_length=100, blank=True)
    frees_limit = models.BooleanField(default=False, help_text="It also reached the ID’s total.")
    staff = models.ForeignKey(User, models.PROTECT, related_name="+")
    made_on = models.DateField(auto_now_add=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(kind="credit", coins__gt=0, reward=None, reverses=None)
                | Q(kind="redemption", coins__lt=0, reward__isnull=False, reverses=None)
                | Q(kind="reversal", coins__gt=0, reverses__isnull=False) & ~Q(reason="")
                | Q(kind="freeing", coins=0, reward=None, reverses__isnull=False, frees_limit=True),
                name="entry_is_whole",
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} of {abs(self.coins)}"

    @property
    def holds_limit(self) -> bool:
        """Tell whether this is a reversal whose coins still count toward the person's limit."""
        is_freed = self.frees_limit or Entry.objects.filter(reverses=self).exists()
        return self.kind == self.Kind.REVERSAL and not is_freed


class Person(models.Model):
    """Store what one ID has redeemed. It is linked to no wallet and no entry."""

    id = RandomKeyField(primary_key=True, help_text="A keyed hash of the ID's number.")
    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    redeemed = models.PositiveSmallIntegerField(default=0)

    def __str__(self) -> str:
        return "A person"


class Admission(models.Model):
    id = RandomKeyField(primary_key=True, help_text="A keyed hash of the wallet and the venue.")
    venue = models.ForeignKey(Venue, models.PROTECT, related_name="admissions")
    nonce = models.BigIntegerField(help_text="Tells a form sent twice from a pass shown twice.")

    def __str__(self) -> str:
        return "An admission"
