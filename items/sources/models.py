"""Store the texts from which items are drafted."""

from pathlib import Path

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from items.topics.models import Topic
from studies.models import Job, Study, User


class Source(models.Model):
    """Store a source as plain text, which never changes since items quote it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="sources")
    topics = models.ManyToManyField(Topic, related_name="sources")
    title = models.TextField()
    text = models.TextField()
    digest = models.CharField(max_length=64, help_text="Of the text, so that it is stored once.")
    outlet = models.TextField(blank=True)
    published_on = models.DateField(null=True)
    url = models.TextField(blank=True)
    added_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "digest"], name="source_once")]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("source", args=[self.study.slug, self.pk])

    @property
    def link(self) -> str:
        """Return the URL, if it is safe to offer as a link."""
        return self.url if self.url.lower().startswith(("http://", "https://")) else ""


class Arrival(models.Model):
    """Store a URL, file or table that a background job has to read, and what came of it."""

    class Kind(models.TextChoices):
        URL = "url"
        FILE = "file"
        TABLE = "table"

    class Status(models.TextChoices):
        WAITING = "waiting", "Waiting"
        FAILED = "failed", "Failed"
        ADDED = "added", "Added"
        KNOWN = "known", "Already here"

    study = models.ForeignKey(Study, models.CASCADE, related_name="arrivals")
    kind = models.CharField(max_length=5, choices=Kind)
    name = models.TextField(help_text="The URL, or the file's name.")
    digest = models.CharField(max_length=64, help_text="Of the URL, or of the file's bytes.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="arrivals")

    # What was said of it, which counts for more than what the document says of itself.
    topics = models.ManyToManyField(Topic, related_name="arrivals")
    title = models.TextField(blank=True)
    outlet = models.TextField(blank=True)
    published_on = models.DateField(null=True)

    status = models.CharField(max_length=7, choices=Status, default=Status.WAITING)
    note = models.TextField(blank=True, help_text="Why it failed, or what a table held.")
    source = models.ForeignKey(Source, models.CASCADE, null=True, related_name="arrivals")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "kind", "digest"], name="arrival_once")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def upload(self) -> Path:
        """Return where the file is kept until it has been read."""
        return settings.CIVIQ_HOME / "uploads" / f"{self.study_id}-{self.kind}-{self.digest}"

    @classmethod
    def stalled(cls) -> Q:
        """Match arrivals that no job will get to: theirs was cancelled, or its command killed."""
        killed = Q(job__is_command=True, job__lease_until__lt=timezone.now())
        return Q(status=cls.Status.WAITING) & (~Q(job__status__in=Job.ACTIVE) | killed)

    @classmethod
    def retriable(cls) -> Q:
        """Match the URLs that failed.

        A file that failed is not kept, since reading it again would end the same way.
        """
        return Q(status=cls.Status.FAILED, kind=cls.Kind.URL)
