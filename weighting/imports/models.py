"""Record the imports of answers that were gathered elsewhere."""

from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse

from studies.models import Job, Study, User
from surveys.models import Link
from weighting.imports import field_dates


def scratch() -> Path:
    """Return the folder where uploads wait for a decision, and confirmed rows for the worker."""
    return Path(settings.CIVIQ_HOME) / "outside"


class Import(models.Model):
    """Record one import of answers.

    Its respondents are those of its link. The record outlives their removal.
    """

    class State(models.TextChoices):
        STORING = "storing", "Being stored"
        STORED = "stored", "Stored"
        REMOVING = "removing", "Being removed"
        REMOVED = "removed", "Removed"

    study = models.ForeignKey(Study, models.CASCADE, related_name="answer_imports")
    name = models.CharField(max_length=80)
    source = models.TextField(help_text="Who gathered the answers, when and how.")
    fielded_from = models.CharField(max_length=10, blank=True, help_text="ISO year, month or day.")
    fielded_to = models.CharField(max_length=10, blank=True, help_text="Empty where unknown.")
    consent = models.TextField(help_text="What the respondents agreed to.")
    made_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    made_on = models.DateField(auto_now_add=True)
    state = models.CharField(max_length=10, choices=State, default=State.STORING)
    link = models.OneToOneField(Link, models.SET_NULL, null=True, related_name="answer_import")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    digest = models.CharField(max_length=64, help_text="Of the respondents file.")
    fingerprint = models.CharField(max_length=64, help_text="Of all that was stored, in any order.")
    knows_ids = models.BooleanField(default=False, help_text="Its keys follow from people's ids.")
    people = models.PositiveIntegerField()
    simulated = models.PositiveIntegerField()
    answers = models.PositiveIntegerField()
    reading = models.JSONField(null=True, help_text="The preview, and what was left out.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", name], condition=~models.Q(state="removed"), name=f"import_{name}"
            )
            for name in ("digest", "fingerprint")
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("answer-import", args=[self.study.slug, self.pk])

    @property
    def rows(self) -> Path:
        return scratch() / f"import-{self.pk}.npz"

    @property
    def period(self) -> str:
        return field_dates.period(self.fielded_from, self.fielded_to)

    @property
    def is_unfinished(self) -> bool:
        return self.state in (self.State.STORING, self.State.REMOVING)

    @classmethod
    def standing(cls, study: Study) -> "models.QuerySet[Import]":
        return cls.objects.filter(study=study).exclude(state=cls.State.REMOVED).defer("reading")

    @classmethod
    def twin(cls, study: Study, digest: str, fingerprint: str = "") -> "Import | None":
        is_same = models.Q(digest=digest) | models.Q(fingerprint=fingerprint)
        return cls.standing(study).filter(is_same).first()
