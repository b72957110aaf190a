"""Record the exports that are made in the browser."""

from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db import models

from studies.models import Job, Study
from weighting.exports.choices import Choice

KEPT_FOR = timedelta(days=7)


def shelf() -> Path:
    return settings.CIVIQ_HOME / "exports"


class Export(models.Model):
    """Record one zip of respondent rows. The row outlives the file, to tell what became of it."""

    class State(models.TextChoices):
        BUILDING = "building"
        READY = "ready"
        WITHDRAWN = "withdrawn", "Deleted after a withdrawal"
        EXPIRED = "expired"
        DELETED = "deleted"

    WITH_FILES = (State.BUILDING, State.READY)

    study = models.ForeignKey(Study, models.CASCADE, related_name="exports")
    job = models.ForeignKey(Job, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    state = models.CharField(max_length=10, choices=State, default=State.BUILDING)
    withdrawals = models.PositiveIntegerField(help_text="How many people had withdrawn before it.")
    summary = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Export {self.pk}"

    @property
    def choice(self) -> Choice:
        return Choice(**self.job.arguments)

    @property
    def expires_at(self) -> datetime:
        return self.created_at + KEPT_FOR

    @property
    def folder(self) -> Path:
        return shelf() / str(self.pk)

    @property
    def path(self) -> Path:
        return self.folder / "export.zip"

    @property
    def file_name(self) -> str:
        mark = "-simulated" if self.summary["simulated"] else ""
        return f"{self.study.slug}-{self.pk}-{self.choice.shape}-{self.choice.format}{mark}.zip"
