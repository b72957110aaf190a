"""Store the snapshot, which is the only source of the dashboard's figures by stratum."""

from datetime import date

from django.db import models

from studies.models import Study


class Snapshot(models.Model):
    """Store the sample as of its latest batch. Cells are stored as shown: rounded, or hidden."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    made_on = models.DateField()
    entered = models.JSONField(help_text="People by link, to tell when ten more came. Not shown.")
    basis = models.JSONField(help_text="The rules, checks and excluded links that it went by.")
    has_simulated = models.BooleanField()
    people = models.PositiveIntegerField()
    cells = models.JSONField(help_text="By stratum name and level label.")
    under_ten = models.JSONField(default=dict, help_text="Hidden levels that may be called so.")
    sizes = models.JSONField(help_text="Effective sizes by revision, rounded down.")
    answers = models.JSONField(default=dict, help_text="Of items with a key, rounded down.")
    gains = models.JSONField(help_text="The effective size that a block adds, by kind of item.")
    flags = models.JSONField(null=True, help_text="Flagged people by stratum; it moves less often.")
    flag_totals = models.JSONField(default=list, help_text="Of each such table so far. Not shown.")

    def __str__(self) -> str:
        return f"The snapshot of {self.study}"

    @property
    def flagged_on(self) -> date | None:
        return date.fromisoformat(self.flags["made_on"]) if self.flags else None
