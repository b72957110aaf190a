"""What is kept of people's written answers for scoring: totals, and nothing of any one text."""

from uuid import uuid4

from django.db import models
from django.urls import reverse

from governance.releases.models import Release
from llms.models import StoredEndpoint


class Embedding(models.TextChoices):
    MEANING = "meaning", "By meaning: English only, with a 23 MB model that is downloaded once"
    SPELLING = "spelling", "By spelling: any language, but blind to synonyms"


class Codebook(models.Model):
    release = models.OneToOneField(Release, models.CASCADE, primary_key=True, related_name="+")
    key = models.UUIDField(default=uuid4, help_text="New with each build.")
    built_at = models.DateTimeField(auto_now=True)
    embedding = models.CharField(max_length=10, choices=Embedding)
    endpoint = models.ForeignKey(
        StoredEndpoint, models.PROTECT, null=True, related_name="+", help_text="Lists the values."
    )
    codes = models.JSONField(help_text="Each one's name, first name and share of people's texts.")
    summary = models.JSONField(
        help_text="Counts, losses, the halves' score and each prompt's share."
    )
    book = models.TextField(help_text="A `texts.codebook.Codebook`, under its first names.")
    people = models.JSONField(help_text="A `texts.voices.People`.")

    def __str__(self) -> str:
        return f"Codebook of {str(self.release).lower()}"

    def get_absolute_url(self) -> str:
        return reverse("codebook", args=[self.release.study.slug, self.release.version])
