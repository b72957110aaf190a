"""Store reports of misuse, and what staff did about them."""

from django.db import models
from django.urls import reverse

from governance.grants.models import Grant
from studies.models import Study, User, WrittenOnce


class MisuseReport(models.Model):
    """Store a report of misuse.

    It keeps a date but no time or account, so that only `contact` can tell who wrote it.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="misuse_reports")
    grant = models.ForeignKey(Grant, models.PROTECT, null=True, related_name="misuse_reports")
    text = models.TextField()
    evidence = models.TextField(blank=True)
    contact = models.CharField(max_length=200, blank=True)
    reported_on = models.DateField()
    is_closed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Misuse report {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("misuse-report", args=[self.study.slug, self.pk])


class MisuseAction(WrittenOnce):
    report = models.ForeignKey(MisuseReport, models.CASCADE, related_name="actions")
    taken_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    text = models.TextField()
    closes = models.BooleanField()
    at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Action on {self.report}"
