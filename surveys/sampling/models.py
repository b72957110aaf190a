"""Store what is kept of plans, pilots, draws and codes: never a frame's row, and never a code."""

from django.db import models
from django.urls import reverse

from studies.models import Study, User
from surveys.models import Link


class AdoptedPlan(models.Model):
    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    entered = models.JSONField(help_text="The planner's fields.")
    quotas = models.JSONField(help_text="Pairs of a level's key and the quota that it was given.")
    respondents = models.PositiveIntegerField()
    adopted_on = models.DateField(auto_now=True)

    def __str__(self) -> str:
        return f"A plan for {self.respondents:,} respondents"


class PilotReading(models.Model):
    """Store rounded figures of a study's pilot, as of its latest batch of people."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    made_on = models.DateField()
    entered = models.JSONField(help_text="People by link, to tell when ten more came. Not shown.")
    people = models.PositiveIntegerField()
    has_simulated = models.BooleanField()
    seconds = models.PositiveIntegerField(null=True, help_text="For one short question.")
    long_seconds = models.PositiveIntegerField(null=True, help_text="For a story or a text.")
    lost = models.FloatField(help_text="The share of answers that no result would count.")
    design_effect = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"The pilot of {self.study}"


class Draw(models.Model):
    link = models.OneToOneField(Link, models.CASCADE, related_name="draw")
    nonce = models.UUIDField(unique=True, help_text="The form's, so that it issues one set.")
    seed = models.PositiveIntegerField()
    id_columns = models.JSONField()
    columns = models.JSONField(help_text="Those that make the strata.")
    fingerprint = models.CharField(max_length=64, help_text="One hash of the whole frame.")
    strata = models.JSONField(help_text="For each: label, people, factor, exact and drawn.")
    drawn_on = models.DateField(auto_now_add=True)
    drawn_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    is_void = models.BooleanField(default=False)

    def __str__(self) -> str:
        return str(self.link)

    def get_absolute_url(self) -> str:
        return reverse("draw", args=[self.link.study.slug, self.pk])

    @property
    def people(self) -> int:
        return sum(stratum["people"] for stratum in self.strata)

    @property
    def size(self) -> int:
        return sum(stratum["drawn"] for stratum in self.strata)


class CodeSet(models.Model):
    """Store codes issued together. No ticket says which set it was in."""

    link = models.ForeignKey(Link, models.CASCADE, related_name="code_sets")
    nonce = models.UUIDField(unique=True, help_text="The form's, so that it issues one set.")
    size = models.PositiveIntegerField()
    issued_on = models.DateField(auto_now_add=True)
    issued_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    is_void = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"{self.size:,} codes"
