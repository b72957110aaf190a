"""Take a person who withdraws out of the stored runs."""

from typing import Any

from django.dispatch import receiver

from studies.models import Study
from surveys import signals
from weighting.runs.storage import forget_in_runs


@receiver(signals.withdrawn)
def forget_weight(study: Study, exported_id: str, **_: Any) -> None:
    forget_in_runs(study, [exported_id])
