"""Store the words on a link's poster."""

from django.db import models

from surveys.models import Link


class PosterText(models.Model):
    """Store one language on one poster. A link without any has the built-in words."""

    link = models.ForeignKey(Link, models.CASCADE, related_name="poster_texts")
    language = models.CharField(max_length=12)
    headline = models.CharField(max_length=60, blank=True, help_text="Blank leaves it off.")
    text = models.CharField(max_length=240, blank=True)
    instruction = models.CharField(max_length=100, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["link", "language"], name="poster_once")]

    def __str__(self) -> str:
        return self.headline
