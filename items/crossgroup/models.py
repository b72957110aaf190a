"""Store what a model answered to one wording, plainly and as a member of the community."""

from django.db import models

from items.crossgroup.shift import Tally
from items.models import Revision


class Comparison(models.Model):
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="comparisons")
    model = models.TextField()
    persona = models.TextField(help_text="The study's, when the model was asked.")
    plain = models.JSONField(help_text="A Tally.")
    member = models.JSONField(help_text="A Tally.")
    size = models.FloatField(null=True, help_text="Of the shift, from 0 to 1.")
    is_simulated = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["revision", "model"], name="comparison_once")
        ]

    def __str__(self) -> str:
        return f"{self.model} on {self.revision}"

    @property
    def tallies(self) -> tuple[Tally, Tally]:
        return Tally(**self.plain), Tally(**self.member)
