from typing import Any

from django.dispatch import receiver

from studies import closing
from studies.models import Study
from surveys import signals
from weighting.runs.forgetting import forget_all, forget_in_runs


@receiver(signals.withdrawn)
def forget_weight(study: Study, exported_id: str, **_: Any) -> None:
    forget_in_runs(study, [exported_id])


@receiver(closing.forgetting)
def forget_weights(study: Study, **_: Any) -> None:
    for run in study.weighting_runs.select_related("job"):
        forget_all(run.folder)
