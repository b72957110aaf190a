"""Store waves, which say when the survey is open, and the links and tickets that lead in."""

from functools import lru_cache

from django.db import models
from django.urls import reverse

from studies.models import Event, Study
from surveys import keys


class Wave(models.Model):
    class State(models.TextChoices):
        READY = "ready", "Not opened yet"
        OPEN = "open", "Open"
        # In these two nobody starts a block, but those in hand can be finished.
        PAUSED = "paused", "Paused"
        CLOSED = "closed", "Closed"

    study = models.ForeignKey(Study, models.CASCADE, related_name="waves")
    name = models.CharField(max_length=100)
    is_pilot = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.READY)
    # The ethics approval's last day, as of the latest opening or renewal.
    approved_until = models.DateField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="wave_once")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_open(self) -> bool:
        return self.state == self.State.OPEN and not self.has_lapsed

    @property
    def has_lapsed(self) -> bool:
        """Tell whether the ethics approval's last day has passed."""
        return self.approved_until is not None and self.approved_until < self.study.today()


class Link(models.Model):
    """Store an address at which people join a wave."""

    # While one of these is the reason for its exclusion, half an import is in no result. Rows
    # store these very words and are found by them, so rewording one takes a migration.
    BEING_STORED, BEING_REMOVED = "the import is not complete", "the import is being removed"

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100, blank=True)
    wave = models.ForeignKey(Wave, models.CASCADE, related_name="links")
    event = models.ForeignKey(Event, models.PROTECT, null=True, related_name="links")
    is_paused = models.BooleanField(default=False)
    cap = models.PositiveIntegerField(null=True, help_text="The most people who may join by it.")
    needs_ticket = models.BooleanField(default=False)
    is_shared = models.BooleanField(default=False, help_text="For a device that people pass on.")
    exclusion = models.TextField(blank=True, help_text="Why its respondents are left out.")
    mean_base_weight = models.FloatField(default=1, help_text="Over the tickets issued for it.")

    def __str__(self) -> str:
        return self.name or self.slug

    def get_absolute_url(self) -> str:
        return _address_of(self.slug)

    @property
    def study(self) -> Study:
        return self.wave.study

    @property
    def is_open(self) -> bool:
        return self.wave.is_open and not self.is_paused


@lru_cache(maxsize=4096)
def _address_of(slug: str) -> str:
    """Return a link's address. A respondent's every request asks for it, some several times."""
    return reverse("join", args=[slug])


class Ticket(models.Model):
    """Store a single-use code.

    Spending it deletes the row, which leaves nothing to join to anyone.
    """

    id = keys.RandomKeyField(primary_key=True, help_text="A keyed hash of the code.")
    link = models.ForeignKey(Link, models.CASCADE, related_name="tickets")
    probability = models.FloatField(null=True, help_text="Of selection, if drawn from a frame.")
    design_stratum = models.PositiveIntegerField(
        null=True, help_text="A number for its stratum, within its draw."
    )

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(probability__gt=0, probability__lte=1), name="is_probability"
            )
        ]

    def __str__(self) -> str:
        return "A ticket"
