"""Store a study's own translations of the survey's words."""

from django.db import models

from studies.models import Study


class Phrase(models.Model):
    """Store one translation: of a page's phrase, or of a text that the study wrote.

    A page's phrase is found by its key, so it outlives a rewording, and `original` is then the
    English that its translator saw. A study's own text has no key, and is found by `original`.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="phrases")
    language = models.CharField(max_length=12)
    key = models.CharField(max_length=60, blank=True, default="")
    original = models.TextField()
    text = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "language", "original"],
                condition=models.Q(key=""),
                name="own_text_once",
            ),
            models.UniqueConstraint(
                fields=["study", "language", "key"],
                condition=~models.Q(key=""),
                name="page_phrase_once",
            ),
        ]

    def __str__(self) -> str:
        return self.text
