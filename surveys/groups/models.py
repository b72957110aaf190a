"""Store a study's named groups, each with governance's decision on releasing it."""

from functools import cached_property

from django.db import models

from studies.models import Study, User
from surveys.groups.definition import ALL, ANY, LONGEST_NAME, Definition
from surveys.models import Level
from surveys.setup.targets import as_percent


class NamedGroup(models.Model):
    """Store a group that joins levels or crosses strata. It holds nothing of any respondent."""

    class Match(models.TextChoices):
        ANY_STRATUM = ANY, "At least one of the questions"
        ALL_STRATA = ALL, "Every one of the questions"

    class Decision(models.TextChoices):
        WAITING = "waiting", "Waiting for governance"
        APPROVED = "approved", "Approved for release"
        DECLINED = "declined", "Not to be released"

    study = models.ForeignKey(Study, models.CASCADE, related_name="named_groups")
    name = models.CharField(max_length=LONGEST_NAME)
    levels = models.ManyToManyField(Level, related_name="named_groups")
    match = models.CharField(max_length=3, choices=Match, default=ANY)
    target = models.FloatField(null=True, help_text="Its share of the population.")
    source = models.TextField(blank=True, help_text="Where its target comes from.")
    decision = models.CharField(max_length=8, choices=Decision, default=Decision.WAITING)
    decided_digest = models.CharField(
        max_length=64, blank=True, help_text="Of the definition that governance decided on."
    )
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    reason = models.TextField(blank=True, help_text="Why governance declined it.")

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="group_once")]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def definition(self) -> Definition:
        levels: dict[str, list[str]] = {}
        for level in sorted(self.levels.all(), key=lambda each: each.stratum.position):
            levels.setdefault(level.stratum.name, []).append(level.label)
        return Definition(self.name, levels, self.match, self.target)

    @property
    def percent(self) -> str:
        return as_percent(self.target)

    @property
    def standing(self) -> Decision:
        """Return governance's decision, which holds only for the definition that it was about."""
        is_current = self.decided_digest == self.definition.digest
        return self.Decision(self.decision) if is_current else self.Decision.WAITING


def groups_of(study: Study) -> list[NamedGroup]:
    """Return a study's named groups, in the order in which they were added."""
    levels = models.Prefetch("levels", Level.objects.select_related("stratum"))
    return list(study.named_groups.select_related("decided_by").prefetch_related(levels))


def definitions_of(study: Study) -> list[Definition]:
    return [group.definition for group in groups_of(study)]
