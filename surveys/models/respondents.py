"""Store respondents and their answers.

These rows have random keys and at most a date, so that none can be matched to the moment at which
somebody was seen answering. A time of day lives only in a lease, which ends with its block.
"""

from django.db import models
from django.utils import timezone

from items.models import Item, Revision
from items.translations.models import Translation
from studies.models import Study
from surveys import keys
from surveys.models.design import Consent
from surveys.models.fieldwork import Link, Wave


class Respondent(models.Model):
    class Place(models.TextChoices):
        """Say whether a respondent counts toward the quotas of their levels."""

        NONE = "none"
        RESERVED = "reserved"
        HELD = "held"
        # Their reservation lapsed, and a hard quota filled before their answers arrived.
        OVER_QUOTA = "over_quota"

    id = keys.RandomKeyField(primary_key=True, help_text="A keyed hash of the browser's secret.")
    study = models.ForeignKey(Study, models.CASCADE, related_name="respondents")
    link = models.ForeignKey(Link, models.PROTECT, related_name="respondents")
    consent = models.ForeignKey(Consent, models.PROTECT, related_name="+", db_index=False)
    joined_on = models.DateField(default=timezone.localdate)
    demographics = models.JSONField(
        null=True, help_text="A level's label by stratum name; empty until they were asked."
    )
    unasked = models.JSONField(
        null=True, help_text="The names of the strata that wait until they have finished a block."
    )
    sealed_ticket = models.BigIntegerField(
        null=True,
        help_text="Their ticket’s key until their first block. Only their secret opens it.",
    )
    probability = models.FloatField(null=True, help_text="Of selection, if drawn from a frame.")
    base_weight = models.FloatField(null=True, help_text="As in their file, if imported with one.")
    design_stratum = models.PositiveIntegerField(
        null=True, help_text="A number for their stratum, within their draw or import."
    )
    design_cluster = models.PositiveIntegerField(
        null=True, help_text="A number for their cluster, within their import."
    )
    place = models.CharField(max_length=10, choices=Place, default=Place.NONE)
    simulated = models.BooleanField(default=False)

    def __str__(self) -> str:
        return "A respondent"


class Block(models.Model):
    """Store a few items handed to one respondent together."""

    id = keys.RandomKeyField(primary_key=True, default=keys.random_key)
    respondent = models.ForeignKey(
        Respondent, models.CASCADE, related_name="blocks", db_index=False
    )
    wave = models.ForeignKey(Wave, models.PROTECT, related_name="blocks")
    number = models.PositiveIntegerField()
    # Rounded, since its every digit would tell how many people had come before.
    weight = models.FloatField(
        default=1, help_text="What its answers add to tallies; 0 in a pilot."
    )
    is_finished = models.BooleanField(default=False)
    seconds = models.PositiveIntegerField(null=True, help_text="If it was done in one sitting.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["respondent", "number"], name="block_number_once"),
        ]
        indexes = [
            models.Index(
                fields=["respondent"],
                condition=models.Q(is_finished=False),
                name="block_unfinished",
            )
        ]

    def __str__(self) -> str:
        return f"Block {self.number}"


class Lease(models.Model):
    """Mark a block as in hand.

    While the lease lasts, the block's unanswered items count as answered, and its place is
    reserved.
    """

    id = keys.RandomKeyField(primary_key=True, default=keys.random_key)
    block = models.OneToOneField(Block, models.CASCADE)
    expires_at = models.DateTimeField(db_index=True)
    is_first = models.BooleanField(help_text="It began when the block was handed out.")

    def __str__(self) -> str:
        return "A lease"


class Spare(models.Model):
    """Store a block that was dealt ahead and is not known to be opened. It has no answers yet."""

    id = keys.RandomKeyField(primary_key=True, help_text="Its block's, once it is opened.")
    respondent = models.ForeignKey(Respondent, models.CASCADE, related_name="spares")
    wave = models.ForeignKey(Wave, models.PROTECT, related_name="spares")
    turn = models.PositiveIntegerField(help_text="Orders one respondent's spares.")
    language = models.CharField(max_length=12)
    weight = models.FloatField(help_text="Its block's, if it is opened with no signal.")
    questions = models.JSONField(help_text="The fields of a `Dealt` for each.")

    def __str__(self) -> str:
        return "A spare block"

    @property
    def revision_ids(self) -> list[int]:
        return [revision for _, revision, *_ in self.questions]


class Answer(models.Model):
    """Store one question put to one respondent. The row is made when its block is handed out."""

    class Status(models.TextChoices):
        PENDING = "pending"
        ANSWERED = "answered"
        SKIPPED = "skipped"
        CANNOT = "cannot_answer"

    class Comprehension(models.TextChoices):
        CLEARLY = "clearly"
        ROUGHLY = "roughly"
        CANNOT = "cannot"

    id = keys.RandomKeyField(primary_key=True, default=keys.random_key)
    respondent = models.ForeignKey(
        Respondent, models.CASCADE, related_name="answers", db_index=False
    )
    block = models.ForeignKey(Block, models.CASCADE, related_name="answers")
    position = models.PositiveSmallIntegerField()
    item = models.ForeignKey(Item, models.PROTECT, related_name="answers", db_index=False)
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+", db_index=False)
    translation = models.ForeignKey(
        Translation, models.PROTECT, null=True, related_name="+", db_index=False
    )
    language = models.CharField(max_length=12)
    part = models.PositiveSmallIntegerField(default=1, help_text="Which of a story's two tasks.")
    repeat = models.PositiveIntegerField(default=0, help_text="Only attention checks come again.")
    order = models.JSONField(help_text="The options' numbers in the order shown.")

    status = models.CharField(max_length=16, choices=Status, default=Status.PENDING)
    value = models.JSONField(null=True, help_text="An option's number, a list of them, or a text.")
    asks_comprehension = models.BooleanField(
        db_default=False, help_text="The comprehension question came with it."
    )
    comprehension = models.CharField(max_length=8, choices=Comprehension, blank=True)
    milliseconds = models.PositiveIntegerField(null=True, help_text="On screen, by the phone.")
    turn = models.PositiveIntegerField(
        default=0, help_text="Counts changes in the block, so that a late retry undoes none."
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["respondent", "item", "part", "repeat"], name="answer_once"
            ),
            models.CheckConstraint(
                condition=~models.Q(status="answered") | models.Q(value__isnull=False),
                name="answered_has_value",
            ),
            # So every figure on comprehension rests only on those who were asked.
            models.CheckConstraint(
                condition=models.Q(comprehension="") | models.Q(asks_comprehension=True),
                name="rated_only_if_asked",
            ),
        ]

    def __str__(self) -> str:
        return "An answer"


class Tombstone(models.Model):
    """Store all that is left of someone who withdrew. It keeps their answers from coming back."""

    id = keys.RandomKeyField(primary_key=True, help_text="The respondent's.")
    study = models.ForeignKey(Study, models.CASCADE, related_name="tombstones")
    finished_blocks = models.PositiveIntegerField()

    def __str__(self) -> str:
        return "A withdrawal"
