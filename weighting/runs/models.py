"""Record the weighting runs that are made in the browser."""

from collections.abc import Mapping
from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse

from studies.models import Job, Study
from surveys.groups.definition import Definition
from weighting.runs.choices import LINK_LEFT_OUT, Choices


def shelf() -> Path:
    return settings.CIVIQ_HOME / "weighting"


def folder_of(job: Job) -> Path:
    return shelf() / str(job.pk)


class Run(models.Model):
    """Record one weighing of a study's answers. Its folder holds what `civiq weigh` writes."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="weighting_runs")
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    number = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)
    choices = models.JSONField(help_text="The fields of `choices.Choices`.")
    input_hash = models.CharField(max_length=64, help_text="SHA-256 of the exported tables.")
    exclusions = models.JSONField(help_text="Counts by reason, of respondents and of answers.")
    summary = models.JSONField()
    withdrawals = models.PositiveIntegerField(
        default=0, help_text="How many people had withdrawn when its files were last checked."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="run_number_once")]

    def __str__(self) -> str:
        label = self.choices["label"]
        return f"Run {self.number}: {label}" if label else f"Run {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("weighting-run", args=[self.study.slug, self.pk])

    @property
    def chosen(self) -> Choices:
        return Choices(**self.choices)

    @property
    def folder(self) -> Path:
        return folder_of(self.job)

    @property
    def named_groups(self) -> list[Definition]:
        """Return the named groups as this run defined them."""
        return [Definition(**fields) for fields in self.choices.get("groups", ())]

    def named_exclusions(self, links: Mapping[str, str]) -> dict[str, list[tuple[str, int]]]:
        """Return each unit's reasons and counts, with links under their names."""
        named = {LINK_LEFT_OUT + slug: LINK_LEFT_OUT + name for slug, name in links.items()}
        return {
            unit: [(named.get(reason, reason), count) for reason, count in reasons.items()]
            for unit, reasons in self.exclusions.items()
        }
