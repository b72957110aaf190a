"""A sample of a run's verdicts, and what staff made of the same cases."""

from django.db import models

from scoring.runs.models import Run
from studies.models import User, WrittenOnce


class Grade(models.IntegerChoices):
    """A grade counts in halves of a point."""

    FULLY = 2, "Fully"
    PARTLY = 1, "Partly"
    NOT = 0, "Not at all"


class Verdict(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="verdicts")
    position = models.PositiveSmallIntegerField(help_text="From 1, in a random order.")
    entries = models.JSONField(help_text="The values that the model listed.")
    statement = models.TextField()
    attitude = models.CharField(max_length=20)
    grade = models.PositiveSmallIntegerField(choices=Grade)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "position"], name="verdict_once")]

    def __str__(self) -> str:
        return f"{self.run}, verdict {self.position}"


class Mark(WrittenOnce):
    verdict = models.ForeignKey(Verdict, models.CASCADE, related_name="marks")
    marker = models.ForeignKey(User, models.PROTECT, related_name="+")
    grade = models.PositiveSmallIntegerField(choices=Grade)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["verdict", "marker"], name="mark_once")]

    def __str__(self) -> str:
        return f"{self.verdict}: {self.get_grade_display()}"
