"""Store bulk actions, and the decisions on an item that leave its place in review as it is."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from items.models import Item
from items.review.models import Step
from studies.models import Study, User


class Batch(models.Model):
    """Join all that one bulk action did, so that it can be undone as one."""

    class Action(models.TextChoices):
        MOVE = "move", "Moved"
        ASSIGN = "assign", "Assigned"
        REJECT = "reject", "Rejected"
        REOPEN = "reopen", "Reopened"

    study = models.ForeignKey(Study, models.CASCADE, related_name="batches")
    action = models.CharField(max_length=10, choices=Action)
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    steps = models.ManyToManyField(Step, related_name="batches")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Bulk action {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("batch", args=[self.study.slug, self.pk])

    @property
    def undo_url(self) -> str:
        return reverse("batch-undo", args=[self.study.slug, self.pk])

    @property
    def parts(self) -> "models.QuerySet[Step] | models.QuerySet[Act]":
        """Return what it did to each item."""
        return self.acts.all() if self.action == self.Action.MOVE else self.steps.all()


class Act(models.Model):
    """Store a decision on an item that is no step of its review, and whether it was undone."""

    class Kind(models.TextChoices):
        MOVE = "move"
        KEEP = "keep"
        # An approval that stands is a row of its own, so this one is made as it is undone.
        TRANSLATION_APPROVAL = "translation"
        # From the audit trail of a release that stored no steps, so it cannot be undone.
        EARLIER = "earlier"

    item = models.ForeignKey(Item, models.CASCADE, related_name="acts")
    kind = models.CharField(max_length=12, choices=Kind)
    summary = models.TextField(help_text="What was done, in the names of that time.")
    keys = models.JSONField(default=dict, help_text="The ids of the rows that undoing it needs.")
    batch = models.ForeignKey(Batch, models.CASCADE, null=True, related_name="acts")
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    created_at = models.DateTimeField(default=timezone.now)
    undone_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    undone_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.item}: {self.summary}"

    @property
    def is_undone(self) -> bool:
        return self.undone_at is not None
