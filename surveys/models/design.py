"""Store what a survey asks besides its items, and on whose authority."""

from collections.abc import Sequence

from django.db import models

from studies.models import Study, User, WrittenOnce
from surveys import keys
from surveys.sampling import population


class Survey(models.Model):
    """Store a study's settings. Its row is also the lock for handing out blocks and places."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True)
    block_size = models.PositiveSmallIntegerField(default=10)
    check_rate = models.FloatField(default=0.1, help_text="The share of questions that are checks.")
    comprehension_share = models.FloatField(
        default=0.1, help_text="In a main wave, how often the comprehension question is asked."
    )
    wanted_size = models.PositiveIntegerField(
        default=219, help_text="The effective number of answers wanted for each item."
    )
    kind_sizes = models.JSONField(default=dict, help_text="By kind, where one wants its own size.")
    audit_count = models.PositiveIntegerField(
        null=True, help_text="How many items are audited for DIF. Empty for the usual share."
    )
    screener = models.JSONField(default=list, help_text="Questions that all need a yes.")
    # The welcome. Each part that is blank has built-in words.
    asker = models.TextField(blank=True, default="", help_text="Who is asking.")
    purpose = models.TextField(blank=True, default="", help_text="Why they are asking.")
    benefit = models.TextField(blank=True, default="", help_text="What people get, coins aside.")
    salt = models.CharField(max_length=64, default=keys.new_salt, editable=False)

    def __str__(self) -> str:
        return f"The survey of {self.study}"


class Consent(WrittenOnce):
    """Store one version of the text to which respondents agree."""

    # The version of people whose answers were gathered elsewhere.
    ELSEWHERE = 0
    # Stands for the language of `text` itself among the key points.
    ORIGINAL = ""

    study = models.ForeignKey(Study, models.CASCADE, related_name="consents")
    version = models.PositiveIntegerField()
    text = models.TextField()
    translations = models.JSONField(default=dict, help_text="The text by language.")
    key_points = models.JSONField(
        default=dict, help_text="The lines that lead the text, by language; its own under “”."
    )
    asks_again = models.BooleanField(
        default=False, help_text="People who agreed to an earlier version must agree to this one."
    )

    class Meta:
        get_latest_by = "version"
        constraints = [models.UniqueConstraint(fields=["study", "version"], name="consent_once")]

    def __str__(self) -> str:
        return f"Consent, version {self.version}"

    def in_language(self, language: str) -> tuple[list[str], str]:
        """Return the key points and the whole text, always both in the same language."""
        if language in self.translations:
            return self.key_points.get(language, []), self.translations[language]
        return self.key_points.get(self.ORIGINAL, []), self.text

    @classmethod
    def published(cls, study: Study) -> "models.QuerySet[Consent]":
        """Return the texts that the study put to people, oldest first."""
        return study.consents.exclude(version=cls.ELSEWHERE).order_by("version")


class EthicsApproval(WrittenOnce):
    study = models.ForeignKey(Study, models.CASCADE, related_name="ethics_approvals")
    board = models.CharField(max_length=200)
    reference = models.CharField(max_length=100)
    approved_on = models.DateField()
    expires_on = models.DateField(null=True, blank=True)
    recorded_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return f"{self.board}, {self.reference}"


class Stratum(models.Model):
    """Store a demographic question. With targets on its levels, it is a margin for weighting."""

    class Timing(models.TextChoices):
        AS_NEEDED = "as_needed", "First if weights or quotas need it, and otherwise later"
        FIRST = "first", "Before the first block"
        LATER = "later", "After the first block"

    study = models.ForeignKey(Study, models.CASCADE, related_name="strata")
    name = models.SlugField(help_text="Its column in exports.")
    question = models.TextField()
    position = models.PositiveSmallIntegerField()
    source = models.TextField(blank=True, help_text="Where its targets come from.")
    caveat = models.TextField(blank=True, help_text="Why the targets are a proxy, if they are.")
    timing = models.CharField(max_length=10, choices=Timing, default=Timing.AS_NEEDED)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="stratum_once")]

    def __str__(self) -> str:
        return self.name

    @property
    def has_targets(self) -> bool:
        return any(level.target is not None for level in self.levels.all())

    @property
    def shares(self) -> dict[str, float]:
        """Return the shares that weights must meet, by label: the targets, and any assumed ones."""
        return population.shares_of(list(self.levels.all()))

    @property
    def is_weighted(self) -> bool:
        return bool(self.shares)

    @property
    def is_first(self) -> bool:
        return self.is_first_with(list(self.levels.all()))

    def is_first_with(self, levels: Sequence["Level"]) -> bool:
        """Tell whether it is asked before the first block, as one with a quota always is."""
        if self.timing == self.Timing.AS_NEEDED:
            return has_quota(levels) or bool(population.shares_of(levels))
        return has_quota(levels) or self.timing == self.Timing.FIRST

    @property
    def assumption(self) -> str:
        """Say which of its shares are assumed, or nothing if none is."""
        said = [
            f"{level} ({100 * share:.3g}%)"
            for level in self.levels.all()
            if (share := level.assumed_share) and not level.target
        ]
        text = f"Assumed by the sample plan, and not counted: {', '.join(said)}."
        return text if said else ""


class Level(models.Model):
    stratum = models.ForeignKey(Stratum, models.CASCADE, related_name="levels")
    label = models.TextField()
    position = models.PositiveSmallIntegerField()
    target = models.FloatField(
        null=True, help_text="Its share of the population. Without one it keeps its sample share."
    )
    assumed_share = models.FloatField(
        null=True, help_text="Stands in for a missing target, so that weights undo an oversample."
    )
    quota = models.PositiveIntegerField(null=True, help_text="How many respondents are wanted.")
    is_hard = models.BooleanField(default=False, help_text="Turn people away at the quota.")
    # Never show this: watching it move would tell what the person who just arrived said.
    taken = models.PositiveIntegerField(default=0, help_text="Places held or reserved.")

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["stratum", "label"], name="level_once")]

    def __str__(self) -> str:
        return self.label

    @property
    def percent(self) -> float:
        return 100 * (self.target or 0)

    @property
    def assumed_percent(self) -> float:
        return 100 * (self.assumed_share or 0)


def has_quota(levels: Sequence[Level]) -> bool:
    """Tell whether any of a stratum's levels has a quota."""
    return any(level.quota is not None for level in levels)
