"""Store what a study asks about."""

from django.db import models
from django.urls import reverse

from studies.models import Study, User


class Topic(models.Model):
    """Store a keyword from which value items are drafted, or a theme of knowledge items."""

    class Pool(models.TextChoices):
        TIMELY = "timely", "Timely"
        CONFLICT = "conflict", "Social conflict"
        KNOWLEDGE = "knowledge", "Knowledge theme"

    class Fill(models.IntegerChoices):
        OPEN = 0, "Open"
        ENOUGH_IN_REVIEW = 1, "Enough in the second round"
        MET = 2, "Quota met"

    study = models.ForeignKey(Study, models.CASCADE, related_name="topics")
    name = models.TextField()
    pool = models.CharField(max_length=12, choices=Pool, blank=True)
    category = models.TextField(blank=True)
    quota = models.PositiveIntegerField(null=True, help_text="How many approved items are wanted.")
    fill = models.PositiveSmallIntegerField(choices=Fill, default=Fill.OPEN)
    vetted_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="topic_once")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("topic", args=[self.study.slug, self.pk])

    @property
    def is_theme(self) -> bool:
        return self.pool == self.Pool.KNOWLEDGE


class Suggestion(models.Model):
    """Store a phrase from the sources that might make a keyword.

    Each search replaces the open ones.
    """

    class Status(models.TextChoices):
        OPEN = "open"
        ACCEPTED = "accepted"
        DISMISSED = "dismissed"

    study = models.ForeignKey(Study, models.CASCADE, related_name="suggestions")
    key = models.TextField(help_text="What the phrase's spellings have in common.")
    phrase = models.TextField()
    score = models.FloatField()
    example = models.TextField()
    source_ids = models.JSONField(help_text="The sources that use it; first, the example's.")
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "key"], name="suggestion_once")]

    def __str__(self) -> str:
        return self.phrase
