"""Store what editors said of each wording, and who is reading which item now."""

from django.db import models

from items.models import Item, Revision
from studies.models import User, WrittenOnce


class Review(WrittenOnce):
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

    def __str__(self) -> str:
        return f"{self.revision}: {self.get_decision_display()}"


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
