"""Store the runs of drafting, and the record of which work is done."""

from django.db import models
from django.db.models import Q
from django.urls import reverse

from items.models import Item
from items.sources.models import Source
from items.topics.models import Topic
from llms.budget import Budget, in_dollars
from llms.models import StoredEndpoint
from studies.models import Job, Study


class Fault(models.TextChoices):
    """Says why a reply, or one item in it, was not kept."""

    CUT_SHORT = "cut_short", "Replies cut short"
    INVALID = "invalid", "Replies not in the form asked for"
    MISSING = "missing", "Items left out of a reply"
    MALFORMED = "malformed", "Malformed items"
    TOO_LONG = "too_long", "Items too long"
    REPEAT = "repeat", "Repeats of a wording in the bank"
    NO_VERDICT = "no_verdict", "Runs of a check given up after the last try"


class Run(models.Model):
    """Records what one drafting job spent and got. The job holds its status and its order."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="drafting_runs")
    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    nonce = models.UUIDField(null=True, unique=True, help_text="Of the form that started it.")
    description = models.TextField()
    endpoint = models.ForeignKey(StoredEndpoint, models.SET_NULL, null=True, related_name="+")
    model = models.TextField()

    dollar_budget = models.FloatField(null=True)
    token_budget = models.PositiveBigIntegerField(null=True)
    calls = models.PositiveIntegerField(default=0)
    tokens = models.PositiveBigIntegerField(default=0)
    dollars = models.FloatField(default=0)
    # The most that calls with no reply can cost. A call that is lost may still be billed.
    reserved_tokens = models.PositiveBigIntegerField(default=0)
    reserved_dollars = models.FloatField(default=0)

    items = models.ManyToManyField(Item, related_name="+")
    drafts = models.PositiveIntegerField(default=0)
    misquotes = models.PositiveIntegerField(default=0)
    shortfall = models.PositiveIntegerField(default=0, help_text="Drafts that it gave up on.")
    faults = models.JSONField(default=dict, help_text="How many there were of each fault.")
    filtered = models.JSONField(default=list, help_text="The steps that a content filter refused.")
    usable_replies = models.PositiveIntegerField(default=0)
    barren_replies = models.PositiveIntegerField(default=0, help_text="Unusable ones in a row.")

    def __str__(self) -> str:
        return f"Drafting run {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("drafting-run", args=[self.study.slug, self.pk])

    @property
    def budget(self) -> Budget:
        return Budget(self.dollar_budget, self.token_budget)

    @property
    def cost(self) -> str:
        return in_dollars(self.dollars)

    @property
    def has_results(self) -> bool:
        """Whether any reply gave a draft or a verdict."""
        return bool(self.drafts or self.usable_replies)

    @property
    def losses(self) -> list[tuple[str, int]]:
        """What fell short, in words, where there was any."""
        counts = [
            ("Drafts whose passage is not in the source", self.misquotes),
            *((fault.label, self.faults.get(fault, 0)) for fault in Fault),
            ("Drafts given up after the last try", self.shortfall),
            ("Prompts that the provider’s filter refused", len(self.filtered)),
        ]
        return [(label, count) for label, count in counts if count]


class Unit(models.Model):
    """Records one piece of work, put to one model with one prompt, and what came of it.

    It is a part of a source on a topic, or else a subject in a study: a cell of the grid of
    dilemmas, a story by its number, or one run of a story's check.
    """

    source = models.ForeignKey(Source, models.CASCADE, null=True, related_name="+")
    topic = models.ForeignKey(Topic, models.CASCADE, null=True, related_name="+")
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="+")
    subject = models.TextField(blank=True, default="")
    kind = models.CharField(max_length=20)
    part = models.PositiveIntegerField()
    piece = models.PositiveIntegerField(default=0, help_text="From 1, if the part had to be cut.")
    prompt_version = models.TextField()
    model = models.TextField()

    asker = models.ForeignKey(
        Run, models.SET_NULL, null=True, related_name="+", help_text="Who awaits a reply for it."
    )
    replies = models.PositiveIntegerField(default=0)
    failures = models.PositiveIntegerField(default=0, help_text="Replies that fell short.")
    is_filtered = models.BooleanField(default=False, help_text="A content filter refused it.")
    cut_short = models.PositiveIntegerField(default=0)
    drafts = models.PositiveIntegerField(default=0, help_text="Or verdicts, for a check.")
    texts = models.JSONField(default=list, help_text="What the model must not write again.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["source", "topic", "kind", "part", "piece", "prompt_version", "model"],
                name="drafting_unit_once",
            ),
            models.UniqueConstraint(
                fields=["study", "kind", "subject", "part", "prompt_version", "model"],
                name="drafting_subject_once",
            ),
            models.CheckConstraint(
                condition=Q(source__isnull=False, topic__isnull=False, study__isnull=True)
                | Q(source__isnull=True, topic__isnull=True, study__isnull=False),
                name="drafting_unit_has_source_or_study",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.source or self.subject}, part {self.part + 1}"

    def is_spent(self, tries: int) -> bool:
        """Return whether it is not to be asked again, with so many tries allowed."""
        return self.is_filtered or self.failures >= tries
