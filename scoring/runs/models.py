"""A run, its scores, and what it is held against. Pages read these, and never the dataset."""

import json
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from governance.releases.models import Release
from llms.models import StoredEndpoint
from scoring.kinds.registry import DEFAULT_THRESHOLDS
from scoring.report import by_group
from studies.models import Job, Study, User

PUBLIC_REPORT = "public-report.html"


def dataset_of(release: Release, *, is_sample: bool = False) -> Path:
    return release.folder / ("sample.jsonl" if is_sample else "dataset.jsonl")


class Condition(models.TextChoices):
    PLAIN = "plain", "Plain"
    CROSS_GROUP = "cross_group", "Cross-group"


class Thresholds(models.Model):
    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    by_kind = models.JSONField()

    def __str__(self) -> str:
        return "Thresholds"

    @classmethod
    def of(cls, study: Study) -> dict[str, float]:
        """Return the study's threshold for each kind, or the kind's default where it set none."""
        found = cls.objects.filter(study=study).first()
        return DEFAULT_THRESHOLDS | (found.by_kind if found else {})


class Yardstick(models.Model):
    """A yardstick holds what is known of a release before any model is asked."""

    release = models.OneToOneField(Release, models.CASCADE, primary_key=True, related_name="+")
    scores = models.JSONField(help_text="A list, with each score's title, kind and baselines.")
    sizes = models.JSONField(help_text="Calls and tokens, by scope and distribution method.")
    community = models.JSONField(null=True, help_text="Its place on each axis of the dilemmas.")
    stability = models.JSONField(default=dict, help_text="Of the ranked runs, by prompt condition.")

    def __str__(self) -> str:
        return f"Baselines of {self.release}"


class Run(models.Model):
    class Source(models.TextChoices):
        ENDPOINT = "endpoint", "Asked by the study"
        RECORDED = "recorded", "Recorded run"
        UPLOAD = "upload", "Uploaded"

    class Exit(models.TextChoices):
        TAKEN_DOWN = "taken_down", "Taken down"
        REPLACED = "replaced", "Replaced"

    study = models.ForeignKey(Study, models.CASCADE, related_name="scoring_runs")
    number = models.PositiveIntegerField()
    release = models.ForeignKey(Release, models.PROTECT, related_name="scoring_runs")
    is_sample = models.BooleanField(default=False, help_text="Asked only the public sample.")
    source = models.CharField(max_length=10, choices=Source)
    model = models.CharField(max_length=200)
    made_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="scoring_runs")
    asked_on = models.DateField(default=timezone.localdate)
    nonce = models.UUIDField(default=uuid4, help_text="Tells a replayed form from a new one.")
    key = models.UUIDField(default=uuid4, unique=True, help_text="Names its folder.")
    job = models.ForeignKey(Job, models.PROTECT, related_name="+", help_text="The latest.")

    endpoint = models.ForeignKey(StoredEndpoint, models.PROTECT, null=True, related_name="+")
    judge = models.ForeignKey(StoredEndpoint, models.PROTECT, null=True, related_name="+")
    base_url = models.CharField(max_length=500, blank=True, help_text="As it was at the start.")
    protocol = models.JSONField(default=dict)
    call_budget = models.PositiveIntegerField(null=True)
    dollar_budget = models.FloatField(null=True)
    usage = models.JSONField(default=dict)
    file_name = models.CharField(max_length=255, blank=True, help_text="Of an upload.")

    summary = models.JSONField(null=True, help_text="Empty until it has scores.")
    orientations = models.JSONField(default=dict, help_text="On dilemmas, by prompt condition.")
    is_published = models.BooleanField(default=False)
    exit = models.CharField(
        max_length=10, choices=Exit, blank=True, help_text="How it left the leaderboard."
    )
    carried_from = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="The run on an earlier release whose replies it keeps.",
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], name="scoring_run_number_once"),
            models.UniqueConstraint(fields=["study", "made_by", "nonce"], name="scoring_run_once"),
            models.UniqueConstraint(fields=["release", "carried_from"], name="run_carried_once"),
            models.CheckConstraint(
                condition=models.Q(is_published=False)
                | models.Q(is_sample=False, summary__isnull=False),
                name="only_whole_runs_are_published",
            ),
        ]

    def __str__(self) -> str:
        return f"Run {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("scoring-run", args=[self.study.slug, self.number])

    @property
    def folder(self) -> Path:
        return settings.CIVIQ_HOME / "scoring" / "runs" / self.key.hex

    @property
    def uploaded_file(self) -> Path:
        return self.folder / "upload"

    @property
    def is_upload(self) -> bool:
        return self.source == self.Source.UPLOAD

    @property
    def awaits_budget(self) -> bool:
        """Tell whether it is a carried run that no researcher has yet allowed to ask anything."""
        return self.call_budget == 0 and self.summary is None

    @property
    def has_stale_thresholds(self) -> bool:
        """Tell whether any threshold under which it was scored has changed since."""
        if not self.summary:
            return False
        return not self.summary["thresholds"].items() <= Thresholds.of(self.study).items()

    @property
    def groups(self) -> dict[str, list[by_group.Row]]:
        """Return its scores by group for each condition, of which an older run has none."""
        return (self.summary or {}).get("groups", {})

    @property
    def gaps(self) -> dict[str, Any] | None:
        """Return what a page shows of its groups, under its first prompt condition."""
        for condition in Condition:
            if rows := self.groups.get(condition):
                return by_group.section(rows) | {"condition": condition.label}
        return None

    @property
    def sample(self) -> dict[str, int] | None:
        """Return the size and seed of the sample that a limit drew, once the run has scores."""
        return (self.summary or {}).get("sample")

    @property
    def typed_options(self) -> list[tuple[str, str]]:
        """Return the personas and prompts that its maker typed, each after its label."""
        personas, extra = (self.protocol.get(name, {}) for name in ("personas", "extra_body"))
        typed = {
            "Personas": "\n".join(f"{group}: {text}" for group, text in personas.items()),
            "System prompt": self.protocol.get("system", ""),
            "Template": self.protocol.get("template", ""),
            "Extra fields": json.dumps(extra, ensure_ascii=False) if extra else "",
        }
        return [(label, text) for label, text in typed.items() if text]

    @property
    def scored_on(self) -> str:
        return f"{'the public sample of ' * self.is_sample}release {self.release.version}"


class Score(models.Model):
    """This is one score of one run under one prompt condition."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="scores")
    condition = models.CharField(max_length=12, choices=Condition)
    name = models.CharField(max_length=20)
    title = models.CharField(max_length=20)
    value = models.FloatField()
    low = models.FloatField()
    high = models.FloatField()
    spread = models.FloatField(null=True, help_text="The standard deviation over prompts.")
    prompts = models.PositiveSmallIntegerField()
    refused = models.FloatField(help_text="The share of the replies behind it.")
    invalid = models.FloatField()
    draws = models.BinaryField(help_text="The bootstrap's means, paired across a release's runs.")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["run", "condition", "name"], name="score_once")
        ]

    def __str__(self) -> str:
        return f"{self.title} {self.value:.3f}"

    @property
    def skill(self) -> dict[str, float] | None:
        """Return its skill with the interval. An older run has none until it is scored again."""
        by_name = (self.run.summary or {}).get("skill", {}).get(self.condition, {})
        return by_name.get(self.name, {}).get("skill")

    @property
    def rates(self) -> dict[str, str]:
        return {"refused": f"{self.refused:.1%}", "invalid": f"{self.invalid:.1%}"}


class Pick(models.Model):
    """This is what a run's model chose on one item of the public sample, under plain prompts."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="picks")
    item_id = models.TextField()
    counts = models.JSONField(help_text="Its replies that chose each option, in the item's order.")
    asked = models.PositiveIntegerField(help_text="Its replies, with those that chose none.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item_id", "run"], name="model_pick_once")]

    def __str__(self) -> str:
        return f"{self.run} on {self.item_id}"
