"""Store what models said when they checked a story."""

from django.db import models

from items.models import Revision
from studies.models import WrittenOnce


class Criterion(models.TextChoices):
    """Name the three checks of CQ-Bench."""

    PRESENT = "present", "Every value is present"
    CONSISTENT = "consistent", "Characters stay consistent"
    IMPLICIT = "implicit", "No value is stated outright"


class Verdict(WrittenOnce):
    """Store one run of one check.

    It holds for its revision only, so a new wording starts unchecked.
    """

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="verdicts")
    criterion = models.CharField(max_length=20, choices=Criterion)
    model = models.TextField()
    number = models.PositiveSmallIntegerField(help_text="Which of the check’s runs it is, from 1.")
    prompt_version = models.TextField()
    passes = models.BooleanField()
    reason = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["revision", "criterion", "model", "number"], name="story_verdict_once"
            )
        ]

    def __str__(self) -> str:
        return f"{self.revision}: {self.criterion}, run {self.number}"
