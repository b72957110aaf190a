"""Store a revision in another language, and the second editor's approval of it."""

from django.db import models

from items.models import Revision
from studies.models import User, WrittenOnce


class Translation(WrittenOnce):
    """Store a revision in one language. Answers point here, so a correction is a new row."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="translations")
    language = models.CharField(max_length=12)
    number = models.PositiveIntegerField(default=1)
    text = models.TextField()
    options = models.JSONField(help_text="In the original's order.")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    is_imported = models.BooleanField(default=False, help_text="Its author took it from a table.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["revision", "language", "number"], name="translation_once"
            )
        ]

    def __str__(self) -> str:
        return f"{self.revision}, in {self.language}"

    @property
    def is_approved(self) -> bool:
        return hasattr(self, "approval")


class Approval(WrittenOnce):
    translation = models.OneToOneField(Translation, models.CASCADE, primary_key=True)
    editor = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.editor} approved {self.translation}"
