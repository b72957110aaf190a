"""Store a release. Its files are written once, when it is proposed."""

import hashlib
import json
from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse

from governance.covenant.models import Covenant
from studies.models import Job, Study, User
from weighting.runs.models import Run

PUBLIC = {
    "sample.jsonl": "The public sample of items, with the community’s answers.",
    "data-card.html": "The data card, as one file.",
    "croissant.json": "Croissant metadata.",
    "citation.bib": "The citation.",
    "covenant.txt": "The terms of use.",
    "SHA256SUMS": "A checksum of every other file.",
}
CONTROLLED = {
    "dataset.jsonl": "Every item with its distributions, one a line.",
    "dataset.parquet": "The same as a Parquet table.",
}
# The approvals and the imports' statements that a proposal rests on. This file is never served.
PREMISES = "premises.json"


def folder_of(job: Job) -> Path:
    """Return the folder that holds the files which this job wrote."""
    return settings.CIVIQ_HOME / "releases" / str(job.pk)


class Release(models.Model):
    class Status(models.TextChoices):
        PROPOSED = "proposed", "Proposed"
        DECLINED = "declined", "Not published"
        PUBLISHED = "published", "Published"
        WITHDRAWN = "withdrawn", "Withdrawn"

    # Those that outsiders have seen, and may still hold.
    ISSUED = (Status.PUBLISHED, Status.WITHDRAWN)

    study = models.ForeignKey(Study, models.CASCADE, related_name="releases")
    version = models.PositiveIntegerField()
    run = models.ForeignKey(Run, models.PROTECT, related_name="releases")
    covenant = models.ForeignKey(Covenant, models.PROTECT, related_name="+")
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    proposed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    proposed_at = models.DateTimeField(auto_now_add=True)

    card = models.JSONField(help_text="What the data card says. All of it is public.")
    changes = models.JSONField(help_text="Against the release before, for staff.")
    files = models.JSONField(help_text="Each file's sha256 and bytes, by name.")
    sample = models.JSONField(help_text="The ids of all items that are or were in the sample.")
    canary = models.UUIDField()

    status = models.CharField(max_length=10, choices=Status, default=Status.PROPOSED)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    withdrawn_at = models.DateTimeField(null=True)
    reason = models.TextField(blank=True, help_text="Why it was declined or withdrawn.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "version"],
                condition=~models.Q(status="declined"),
                name="release_version_once",
            )
        ]

    def __str__(self) -> str:
        return f"Release {self.version}"

    def get_absolute_url(self) -> str:
        return reverse("release", args=[self.study.slug, self.pk])

    @property
    def public_url(self) -> str:
        return reverse("public-release", args=[self.study.slug, self.version])

    @property
    def folder(self) -> Path:
        return folder_of(self.job)

    @property
    def is_published(self) -> bool:
        return self.status == self.Status.PUBLISHED

    @property
    def digest(self) -> str:
        """Return one checksum for all its files."""
        return hashlib.sha256(json.dumps(self.files, sort_keys=True).encode()).hexdigest()
