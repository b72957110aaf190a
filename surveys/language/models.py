"""Store a study's own translations of the survey's words."""

from django.db import models

from studies.models import Study


class Phrase(models.Model):
    """Store a page's phrase, a screener or demographic question, or a level, in one language."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="phrases")
    language = models.CharField(max_length=12)
    original = models.TextField()
    text = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "language", "original"], name="phrase_once")
        ]

    def __str__(self) -> str:
        return self.text
