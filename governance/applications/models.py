"""Store a request for access: what was submitted and signed, and what staff made of it."""

from django.db import models
from django.urls import reverse

from governance.covenant.models import Covenant
from governance.releases.models import Release
from studies.models import Study, User, WrittenOnce


class Signature(WrittenOnce):
    """Store one person's agreement to one version's text."""

    signer = models.ForeignKey(User, models.PROTECT, related_name="signatures")
    covenant = models.ForeignKey(Covenant, models.PROTECT, related_name="signatures")
    digest = models.CharField(max_length=64, help_text="Of the terms, as they were signed.")
    name = models.CharField(max_length=150, help_text="As typed.")
    email = models.EmailField(help_text="The signer's confirmed address at the time.")
    signed_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.name}, covenant version {self.covenant.version}"

    def as_text(self) -> str:
        """Return the signed copy: the terms, then who signed them and when."""
        return (
            f"{self.covenant.as_text()}\n"
            f"Signed by {self.name} ({self.email}) on {self.signed_at:%Y-%m-%d at %H:%M} UTC,\n"
            f"who renounced each forbidden use and agreed to the terms with SHA-256\n"
            f"{self.digest}\n"
        )


class Application(models.Model):
    class Status(models.TextChoices):
        DRAFT = "draft", "Draft"
        SUBMITTED = "submitted", "In review"
        RETURNED = "returned", "Returned for changes"
        APPROVED = "approved", "Approved"
        REJECTED = "rejected", "Not approved"
        WITHDRAWN = "withdrawn", "Withdrawn"

    OPEN = (Status.DRAFT, Status.SUBMITTED, Status.RETURNED)
    TONES = {
        "submitted": "info",
        "returned": "warning",
        "approved": "success",
        "rejected": "error",
    }

    study = models.ForeignKey(Study, models.CASCADE, related_name="applications")
    applicant = models.ForeignKey(User, models.PROTECT, related_name="applications")
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    draft = models.JSONField(default=dict, help_text="Unsubmitted typing, which staff never see.")
    latest = models.ForeignKey("Submission", models.PROTECT, null=True, related_name="+")
    grant = models.ForeignKey(
        "governance.Grant",
        models.PROTECT,
        null=True,
        related_name="applications",
        help_text="The grant that it renews, or that it led to.",
    )
    is_renewal = models.BooleanField(default=False)
    grant_before = models.JSONField(
        default=dict, help_text="The grant's terms before this renewal, for undoing it."
    )
    decided_at = models.DateTimeField(null=True)
    reason = models.TextField(blank=True, help_text="Of the decision. The applicant reads it.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "applicant"],
                condition=models.Q(status__in=["draft", "submitted", "returned"]),
                name="one_open_application",
            )
        ]

    def __str__(self) -> str:
        return f"Request {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("application", args=[self.study.slug, self.pk])

    @property
    def own_url(self) -> str:
        """Return the address of the applicant's own page for this request."""
        return reverse("own-application", args=[self.pk])

    @property
    def title(self) -> str:
        return self.latest.title if self.latest else self.draft.get("title") or "Untitled"

    @property
    def is_open(self) -> bool:
        return self.status in self.OPEN

    @property
    def is_in_review(self) -> bool:
        return self.status == self.Status.SUBMITTED

    @property
    def last_return(self) -> "Comment | None":
        """Return the comment with which the staff last returned it for changes."""
        return self.comments.filter(kind=Comment.Kind.RETURN).order_by("pk").last()

    @property
    def tone(self) -> str:
        """Return the style of its status badge."""
        return self.TONES.get(self.status, "")


class Submission(WrittenOnce):
    """Store the transparency statement as it was signed.

    Votes belong to it, so a new one voids them.
    """

    PARTS = {
        "affiliation": "Organisation",
        "title": "Project title",
        "summary": "Public summary",
        "intended_use": "Intended use",
        "safeguards": "Safeguards",
        "community_benefit": "Community benefit",
        "oversight": "Ethics review, training and a referee",
    }

    application = models.ForeignKey(Application, models.CASCADE, related_name="submissions")
    follows = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="+", help_text="What it revises or renews."
    )
    nonce = models.UUIDField(help_text="Of the form, so that sending it twice submits once.")
    signature = models.OneToOneField(Signature, models.PROTECT, related_name="+")
    releases = models.ManyToManyField(Release, related_name="+")
    affiliation = models.CharField(max_length=200)
    title = models.CharField(max_length=200)
    summary = models.TextField()
    intended_use = models.TextField()
    safeguards = models.TextField()
    community_benefit = models.TextField()
    oversight = models.TextField(blank=True)
    submitted_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.title

    @property
    def statement(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in self.PARTS}

    def labelled(self) -> dict[str, str]:
        """Return everything that was submitted, by the heading under which staff read it."""
        versions = sorted(release.version for release in self.releases.all())
        return {
            "Name": self.signature.name,
            **{self.PARTS[name]: text for name, text in self.statement.items()},
            "Asks for": ", ".join(f"Release {version}" for version in versions),
        }


class Vote(models.Model):
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="votes")
    voter = models.ForeignKey(User, models.PROTECT, related_name="+")
    approves = models.BooleanField()
    reason = models.TextField()
    cast_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["submission", "voter"], name="vote_once")]

    def __str__(self) -> str:
        return f"{self.voter}: {'approve' if self.approves else 'reject'}"


class Comment(WrittenOnce):
    class Kind(models.TextChoices):
        STAFF_ONLY = "staff", "Comment for staff only"
        MESSAGE = "message", "Message"
        RETURN = "return", "Returned for changes"
        VOTE_UNDONE = "unvote", "Vote taken back"
        UNDONE = "undo", "Undone"

    STAFF_KINDS = (Kind.STAFF_ONLY, Kind.VOTE_UNDONE)

    application = models.ForeignKey(Application, models.CASCADE, related_name="comments")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    text = models.TextField()
    written_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.get_kind_display()} by {self.author}"
