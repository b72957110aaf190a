"""Store the latest item analysis of the pilot and of the main wave. It holds totals only."""

from typing import Any

from django.db import models
from django.urls import reverse

from items.models import Item, Revision
from studies.models import Job, Study
from surveys.assignment.dif_audit import ENOUGH_ANSWERS
from weighting.analysis.evidence import Evidence
from weighting.analysis.flags import FLAGS

# Stands in for a cause that may name a level with nobody in it.
UNRAKED = "They did not fit the targets."


class Analysis(models.Model):
    class Wave(models.TextChoices):
        """Name the two sorts of wave that are analysed.

        Each stands for all the study's waves of its sort.
        """

        MAIN = "main", "Main wave"
        PILOT = "pilot", "Pilot"

    class Detail(models.TextChoices):
        EXACT = "exact", "As last measured, for researchers"
        BATCHED = "batched", "Each figure as of its latest ten people, for other staff"
        ROUNDED = "rounded", "What is left of the batched one once the answers are deleted"

    study = models.ForeignKey(Study, models.CASCADE, related_name="item_analyses")
    wave = models.CharField(max_length=5, choices=Wave)
    detail = models.CharField(max_length=7, choices=Detail, default=Detail.BATCHED)
    job = models.ForeignKey(Job, models.PROTECT, related_name="+")
    made_on = models.DateField(auto_now_add=True)
    is_ready = models.BooleanField(default=False, help_text="All its findings are written.")
    people = models.PositiveIntegerField()
    is_simulated = models.BooleanField()
    why_unweighted = models.TextField(blank=True, help_text="It may name a level with nobody.")
    matched_on = models.TextField(blank=True)
    notes = models.JSONField(default=list)
    totals = models.JSONField(help_text="How many items there are, have any flag, and have each.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "wave", "detail", "is_ready"], name="analysis_once"
            )
        ]

    def __str__(self) -> str:
        return self.get_wave_display()

    def get_absolute_url(self) -> str:
        return reverse("analysis-wave", args=[self.study.slug, self.wave])


class ShownCounts(models.Model):
    """Record how many people were behind each figure of a wave that editors were ever shown."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="analysis_histories")
    wave = models.CharField(max_length=5, choices=Analysis.Wave)
    counts = models.JSONField(help_text="The fields of `batches.History`. No page shows them.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "wave"], name="shown_counts_once")]

    def __str__(self) -> str:
        return self.get_wave_display()


class Finding(models.Model):
    """Store one wording's evidence. The columns repeat what the list sorts and filters by."""

    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="findings", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="findings")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+", db_index=False)
    asked = models.PositiveIntegerField()
    rated = models.PositiveIntegerField()
    answers = models.PositiveIntegerField()
    skipped = models.FloatField()
    clearly = models.FloatField(null=True)
    polarisation = models.FloatField(null=True)
    right = models.FloatField(null=True)
    discrimination = models.FloatField(null=True)
    flag_count = models.PositiveSmallIntegerField()
    reasons = models.JSONField(help_text="Sentences for editors, by the name of each flag.")
    evidence = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["analysis", "item"], name="finding_once")]

    def __str__(self) -> str:
        return f"{self.item} in {self.analysis}"

    def get_absolute_url(self) -> str:
        wave = self.analysis
        return reverse("analysis-item", args=[wave.study.slug, wave.wave, self.item_id])

    @property
    def flags(self) -> dict[str, list[str]]:
        """Return the reasons by each flag's label, the gravest first."""
        return {
            flag.label: self.reasons[name] for name, flag in FLAGS.items() if name in self.reasons
        }

    @property
    def is_audited(self) -> bool:
        """Tell whether it has a key, and enough answers that a test for DIF means something."""
        return bool(self.revision.answer) and self.answers >= ENOUGH_ANSWERS

    @property
    def is_in_field(self) -> bool:
        item = self.item
        return item.status == Item.Status.APPROVED and item.current_revision_id == self.revision_id


def columns_of(evidence: Evidence, key: int | None) -> dict[str, Any]:
    """Return the fields of a finding that hold its evidence. `key` is the right option's number."""
    clearly, discrimination = evidence["comprehension"].get("clearly"), evidence["discrimination"]
    options = evidence["options"]
    return {
        "asked": evidence["asked"],
        "rated": evidence["rated"],
        "answers": evidence["answers"],
        "skipped": evidence["skipped"]["value"],
        "clearly": clearly["value"] if clearly else None,
        "polarisation": evidence["polarisation"],
        "right": options[key - 1]["share"]["value"] if key and options else None,
        "discrimination": discrimination["value"] if discrimination else None,
        "evidence": evidence,
    }
