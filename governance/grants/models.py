"""Store a grant, and what its holder does with it."""

from django.db import models
from django.urls import reverse

from governance.applications.models import Submission
from governance.releases.models import Release
from studies.models import Study, Token, User, WrittenOnce


class Grant(models.Model):
    """Store one person's access to some releases.

    It has dates and no status: `permission.holds` works out from them what holds today.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="grants")
    holder = models.ForeignKey(User, models.PROTECT, related_name="grants")
    submission = models.OneToOneField(
        Submission, models.PROTECT, related_name="+", help_text="The statement last approved."
    )
    releases = models.ManyToManyField(Release, related_name="grants")
    granted_on = models.DateField()
    expires_on = models.DateField(help_text="The last day of access.")
    report_due_on = models.DateField(null=True, help_text="Empty after the final report.")
    revoked_at = models.DateTimeField(null=True)
    reason = models.TextField(blank=True, help_text="Why it was revoked.")

    def __str__(self) -> str:
        return f"Grant {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("grant", args=[self.study.slug, self.pk])

    @property
    def own_url(self) -> str:
        """Return the address of the holder's own page for this grant."""
        return reverse("own-grant", args=[self.pk])

    @property
    def has_expired(self) -> bool:
        """Tell whether its last day has passed, or it was ended today with its holder's account."""
        is_over = self.report_due_on is None and self.revoked_at is None
        return is_over or self.expires_on < self.study.today()

    @property
    def is_overdue(self) -> bool:
        """Tell whether a usage report is past its day."""
        return self.report_due_on is not None and self.report_due_on < self.study.today()

    @property
    def versions(self) -> list[int]:
        return sorted(release.version for release in self.releases.all())


class UsageReport(WrittenOnce):
    grant = models.ForeignKey(Grant, models.CASCADE, related_name="reports")
    filed_on = models.DateField()
    due_on = models.DateField()
    work = models.TextField()
    outputs = models.TextField(blank=True)
    incidents = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Usage report of {self.filed_on}"


class Download(WrittenOnce):
    """Store one attempt to fetch a controlled file."""

    user = models.ForeignKey(User, models.PROTECT, related_name="downloads")
    release = models.ForeignKey(Release, models.PROTECT, related_name="downloads")
    name = models.CharField(max_length=60)
    token = models.ForeignKey(Token, models.PROTECT, null=True, related_name="+")
    refusal = models.CharField(max_length=20, blank=True, help_text="Its code; empty if allowed.")
    at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.release}, {self.name}"

    @property
    def outcome(self) -> str:
        return f"Refused: {self.refusal.replace('_', ' ')}" if self.refusal else "Allowed"


class Reminder(models.Model):
    """Store a reminder that went out. Its key names the occasion, so that it goes out once."""

    key = models.CharField(max_length=80, primary_key=True)

    def __str__(self) -> str:
        return self.key
