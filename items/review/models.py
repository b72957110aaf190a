"""Store what editors said of each wording, each step that can be undone, and who reads what."""

from django.db import models

from items.models import Item, Revision
from studies.models import User, WrittenOnce


class StandingReviews(models.Manager["Review"]):
    """Leave out the reviews that were undone, so that no count or queue has to remember to."""

    def get_queryset(self) -> models.QuerySet["Review"]:
        return super().get_queryset().filter(is_undone=False)


class Review(WrittenOnce):
    """Store one decision on one wording. Only `is_undone` ever changes."""

    class Decision(models.TextChoices):
        APPROVE = "approve", "Approved"
        REJECT = "reject", "Rejected"
        SEND_BACK = "send_back", "Sent back"

    class Round(models.IntegerChoices):
        FIRST = 1, "first round"
        SECOND = 2, "second round"
        CONFIRMATION = 3, "confirmation"
        SETTLEMENT = 4, "outside the rounds"

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="reviews")
    editor = models.ForeignKey(User, models.PROTECT, related_name="+")
    as_expert = models.BooleanField()
    decision = models.CharField(max_length=10, choices=Decision)
    round = models.PositiveSmallIntegerField(choices=Round)
    edited = models.BooleanField(default=False, help_text="They reworded it as they approved.")
    faults = models.JSONField(default=list, help_text="The checklist's lines that it failed.")
    comment = models.TextField(blank=True)
    seconds = models.PositiveIntegerField(null=True, help_text="How long it was on their screen.")
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
    is_undone = models.BooleanField(default=False, db_default=False)

    objects = StandingReviews()
    with_undone = models.Manager()

    def __str__(self) -> str:
        return f"{self.revision}: {self.get_decision_display()}"


class Step(models.Model):
    """Store one thing that someone did to an item, with what it takes to put the item back."""

    class Action(models.TextChoices):
        APPROVE = "approve", "Approved"
        REJECT = "reject", "Rejected"
        SEND_BACK = "send_back", "Sent back"
        REVISE = "revise", "Reworded"
        SKIP = "skip", "Skipped"
        REOPEN = "reopen", "Reopened"
        ASSIGN = "assign", "Assigned"
        FOLLOW = "follow", "Returned to review with its twin"

    item = models.ForeignKey(Item, models.CASCADE, related_name="steps")
    revision = models.ForeignKey(
        Revision, models.CASCADE, related_name="steps", help_text="The wording that it left."
    )
    action = models.CharField(max_length=10, choices=Action)
    by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    review = models.OneToOneField(Review, models.CASCADE, null=True, related_name="step")
    cause = models.ForeignKey(
        "self", models.CASCADE, null=True, related_name="effects", help_text="Its twin's step."
    )
    assignee = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", db_index=False, help_text="Who got it."
    )
    rewords = models.BooleanField(default=False, help_text="It made its revision.")
    before = models.JSONField(help_text="The item's status, wordings and editors before it.")
    uses = models.PositiveIntegerField(default=0, help_text="Its wording's use in the field then.")
    created_at = models.DateTimeField(auto_now_add=True)
    undone_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    undone_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["by", "created_at"], name="steps_of_editor")]

    def __str__(self) -> str:
        return f"{self.item}: {self.summary}"

    @property
    def is_undone(self) -> bool:
        return self.undone_at is not None

    @property
    def summary(self) -> str:
        """Say what was done, in words that can follow the item's code."""
        done = self.get_action_display().lower()
        return f"reworded and {done}" if self.rewords and self.review_id else done


class Comment(WrittenOnce):
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="comments")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.author} on {self.revision}"


class Claim(models.Model):
    """Keep an item out of other editors' queues for a while. It never blocks a save."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True)
    editor = models.ForeignKey(User, models.CASCADE, related_name="+")
    until = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.editor} has {self.item}"


class Skip(models.Model):
    """Keep an item out of one editor's queue for a while."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="skips")
    editor = models.ForeignKey(User, models.CASCADE, related_name="+")
    until = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "editor"], name="skip_once")]

    def __str__(self) -> str:
        return f"{self.editor} skipped {self.item}"
