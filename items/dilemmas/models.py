"""Store a study's own grid of dilemmas."""

from django.db import models

from studies.models import Study


class GridSetting(models.Model):
    """Store a study's own grid of dilemmas. A study without one has the default."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    layout = models.JSONField()

    def __str__(self) -> str:
        return f"The grid of {self.study}"
