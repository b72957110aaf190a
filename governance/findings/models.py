"""Store which findings a release's front page gives, and in what words."""

from dataclasses import dataclass

from django.db import models
from django.urls import reverse

from governance.releases.models import Release
from studies.models import User


@dataclass(frozen=True)
class Worded:
    """Hold one chosen finding as governance reads it. Each dictionary is keyed by language.

    The drawn sentences are kept too, so that no later change to a phrase or its translation
    alters what was approved.
    """

    key: str
    item_id: str
    drawn: dict[str, str]
    figure: dict[str, str]
    words: dict[str, str]  # the staff's own, in the languages that have any

    def sentence(self, language: str) -> str:
        return self.words.get(language) or self.drawn[language]


class Selection(models.Model):
    """One version of a release's findings. Its entries never change, only its status does."""

    class Status(models.TextChoices):
        PROPOSED = "proposed", "Waiting for governance"
        APPROVED = "approved", "Approved"
        DECLINED = "declined", "Declined"
        REPLACED = "replaced", "Replaced before a decision"
        TAKEN_BACK = "taken_back", "Taken back"
        TAKEN_DOWN = "taken_down", "Taken down"

    release = models.ForeignKey(Release, models.CASCADE, related_name="selections")
    number = models.PositiveIntegerField()
    entries = models.JSONField(help_text="The fields of a `Worded` for each finding, in order.")
    is_default = models.BooleanField(default=False, help_text="Nobody chose or worded these.")
    proposed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    proposed_at = models.DateTimeField(auto_now_add=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.PROPOSED)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    reason = models.TextField(blank=True, help_text="Why it was declined or taken down.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["release", "number"], name="selection_number_once"),
            models.UniqueConstraint(
                fields=["release"],
                condition=models.Q(status="proposed"),
                name="one_selection_waits",
            ),
        ]

    def __str__(self) -> str:
        return f"Version {self.number} of the findings of release {self.release.version}"

    def get_absolute_url(self) -> str:
        return reverse("release-findings", args=[self.release.study.slug, self.release_id])

    @property
    def worded(self) -> list[Worded]:
        return [Worded(**entry) for entry in self.entries]
