"""Store a study's rules, and rounded totals of what they flag."""

from django.db import models

from studies.models import Study


class QualityRules(models.Model):
    """Store a study's rules for flagging. A study without this row has the default rules."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    rules = models.JSONField(help_text="The fields of `Rules`.")

    def __str__(self) -> str:
        return f"The quality rules of {self.study}"


class FlagSummary(models.Model):
    """Store rounded totals of a study's flags. It knows nothing of strata, and names nobody."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    made_on = models.DateField()
    finishers = models.PositiveIntegerField(help_text="People with a finished block. Not shown.")
    basis = models.JSONField(help_text="The rules and checks that it was counted under.")
    has_simulated = models.BooleanField()
    samples = models.JSONField(help_text="Rounded counts, for main waves and for pilots.")
    checks = models.JSONField(help_text="Rounded counts, by check.")

    def __str__(self) -> str:
        return f"The flags of {self.study}"
