"""Weighting runs made in the browser."""

from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse

from studies.models import Job, Study


def folder_of(job: Job) -> Path:
    return settings.CIVIQ_HOME / "weighting" / str(job.pk)


class Run(models.Model):
    """A study's answers, exported and weighed. Its folder holds what `civiq weigh` writes."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="weighting_runs")
    job = models.OneToOneField(Job, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    summary = models.JSONField()

    def __str__(self) -> str:
        return f"Run {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("weighting-run", args=[self.study.slug, self.pk])

    @property
    def folder(self) -> Path:
        return folder_of(self.job)
