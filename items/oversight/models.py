"""Store the samples that several editors rate blind. Nothing here changes an item."""

from django.db import models
from django.urls import reverse

from items.models import Revision
from studies.models import Study, User


class Sample(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="samples")
    number = models.PositiveIntegerField()
    seed = models.PositiveIntegerField()
    size = models.PositiveIntegerField()
    kind = models.CharField(max_length=20, blank=True, help_text="Blank for items of any kind.")
    only_drafts = models.BooleanField(default=False)
    editors = models.ManyToManyField(User, related_name="+")
    is_closed = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], name="sample_number_once"),
            models.UniqueConstraint(fields=["study", "seed"], name="sample_seed_once"),
        ]

    def __str__(self) -> str:
        return f"Sample {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("agreement-sample", args=[self.study.slug, self.number])


class Pick(models.Model):
    """A pick is one wording in a sample. It stays as drawn, whatever becomes of its item."""

    sample = models.ForeignKey(Sample, models.CASCADE, related_name="picks")
    position = models.PositiveIntegerField()
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sample", "position"], name="pick_once")]

    def __str__(self) -> str:
        return f"{self.sample}, item {self.position}"


class Rating(models.Model):
    class Verdict(models.TextChoices):
        KEEP = "keep", "Keep as is"
        EDIT = "edit", "Needs an edit"
        REJECT = "reject", "Reject"

    pick = models.ForeignKey(Pick, models.CASCADE, related_name="ratings")
    editor = models.ForeignKey(User, models.PROTECT, related_name="+")
    verdict = models.CharField(max_length=10, choices=Verdict)
    is_reported = models.BooleanField(
        default=False, help_text="Results that include it were read after its editor finished."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pick", "editor"], name="rating_once")]

    def __str__(self) -> str:
        return f"{self.editor} on {self.pick}"
