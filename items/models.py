"""Store items and their wordings. Each part of the workshop keeps its own models in its folder."""

from django.db import models
from django.db.models import F, Q
from django.urls import reverse

from items.kinds import DETAILS, KINDS
from items.kinds.base import Kind
from items.scale_details import declarations
from items.scales import OptionScale, option_scale
from items.sources.models import Source
from items.topics.models import Topic
from items.wording import Wording
from studies.models import Study, User, WrittenOnce


class Item(models.Model):
    class Status(models.TextChoices):
        DRAFT = "draft", "Draft"
        RETURNED = "returned", "Sent back"
        REVIEWED = "reviewed", "Approved once"
        CONFIRMING = "confirming", "To confirm"
        DISPUTED = "disputed", "With the lead"
        APPROVED = "approved", "Approved"
        REJECTED = "rejected", "Rejected"

    class Lane(models.IntegerChoices):
        """Say who can move the item on. It is stored so that the queue is one seek in an index."""

        NOBODY = 0
        ASSIGNEE = 1
        EXPERT = 2
        SECOND_EDITOR = 3
        ANY_EDITOR = 4

    FIRST_ROUND = (Status.DRAFT, Status.RETURNED)
    SECOND_ROUND = (Status.REVIEWED, Status.CONFIRMING)
    IN_REVIEW = (*FIRST_ROUND, *SECOND_ROUND)
    # Rewording an item locks it and then its checks, so whatever locks several does likewise.
    LOCKING_ORDER = (F("twin").asc(nulls_first=True), "pk")

    study = models.ForeignKey(Study, models.CASCADE, related_name="items")
    code = models.TextField(help_text="The item_id in every file.")
    kind = models.CharField(max_length=20)
    topic = models.ForeignKey(Topic, models.PROTECT, null=True, related_name="items")
    twin = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="rewordings", help_text="What it rewords."
    )

    provenance = models.TextField(blank=True)
    source = models.ForeignKey(Source, models.PROTECT, null=True, related_name="items")
    model = models.TextField(blank=True, help_text="The model that drafted the first revision.")
    prompt_version = models.TextField(blank=True)

    status = models.CharField(max_length=20, choices=Status, default=Status.DRAFT)
    # Empty only inside the transaction that creates the item.
    current_revision = models.ForeignKey("Revision", models.PROTECT, null=True, related_name="+")
    approved_revision = models.ForeignKey(
        "Revision",
        models.PROTECT,
        null=True,
        related_name="+",
        help_text="The latest wording to pass both rounds: the one whose answers count.",
    )
    # The approvals that stand for the current revision.
    first_editor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    second_editor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    has_expert = models.BooleanField(default=False)

    assignee = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    lane = models.PositiveSmallIntegerField(choices=Lane, default=Lane.ANY_EDITOR)
    is_held = models.BooleanField(default=False, help_text="Its topic has enough items without it.")
    rank = models.PositiveSmallIntegerField(
        default=0, help_text="Its place among its source's drafts. Low ranks are reviewed first."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "code"], name="item_code_once"),
            models.CheckConstraint(
                condition=~Q(status="approved")
                | Q(approved_revision__isnull=False, approved_revision=F("current_revision")),
                name="approved_item_shows_approved_wording",
            ),
            models.CheckConstraint(
                condition=~Q(status="approved")
                | Q(first_editor__isnull=False, second_editor__isnull=False)
                & ~Q(first_editor=F("second_editor")),
                name="approved_item_has_two_editors",
            ),
        ]
        indexes = [
            models.Index(fields=["study", "status", "kind"]),
            models.Index(fields=["topic", "status"]),
            # The bank pages through these in the order of ids.
            models.Index(fields=["study", "status", "id"]),
            models.Index(fields=["study", "is_held", "id"]),
            models.Index(fields=["study", "status", "is_held", "id"]),
            models.Index(
                fields=["study", "lane", "assignee", "first_editor", "rank", "id"],
                condition=Q(is_held=False),
                name="item_queue",
            ),
        ]

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return reverse("item", args=[self.study.slug, self.pk])

    @property
    def rules(self) -> Kind:
        """Return the item's kind, which holds the rules for its wording and review."""
        return KINDS[self.kind]

    @property
    def revision(self) -> "Revision":
        """Return the item's current revision."""
        assert self.current_revision is not None
        self.current_revision.item = self  # Its scale then needs no query.
        return self.current_revision


class Revision(WrittenOnce):
    """Store one wording of an item. Answers point here, so it never changes."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    text = models.TextField()
    options = models.JSONField()
    answer = models.PositiveSmallIntegerField(null=True, help_text="The key, counted from 1.")
    rationale = models.TextField(blank=True)
    difficulty = models.CharField(max_length=10, blank=True)
    passage = models.TextField(blank=True, help_text="The source's words that support the item.")
    misquotes = models.BooleanField(default=False, help_text="The source has no such passage.")
    is_reversed = models.BooleanField(default=False, help_text="It says the opposite of its twin.")
    details = models.JSONField(default=dict, help_text="What only its kind has, by name.")
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "number"], name="revision_once")]

    def __str__(self) -> str:
        return f"{self.item}, revision {self.number}"

    @property
    def wording(self) -> Wording:
        return Wording.of(self)

    @property
    def labelled_details(self) -> list[tuple[str, str]]:
        """Return the details to list. Those of a scale are shown on its options instead."""
        shown = self.details.keys() - declarations(self.details).keys()
        return [(each.label, self.details[name]) for name, each in DETAILS.items() if name in shown]

    @property
    def scale(self) -> OptionScale | None:
        """Return the scale of its options, if its kind has one."""
        return option_scale(self) if self.item.rules.has_scale else None
