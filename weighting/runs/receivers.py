from typing import Any

from django.db import transaction
from django.dispatch import receiver

from studies import closing
from studies.models import Study
from surveys import signals
from weighting.runs.forgetting import forget, forget_all


@receiver(signals.withdrawn)
def forget_weight(study: Study, exported_id: str, **_: Any) -> None:
    for run in study.weighting_runs.select_related("job"):
        with transaction.atomic():
            # Two withdrawals at once would each write the other's row back.
            study.weighting_runs.select_for_update().get(pk=run.pk)
            forget(run.folder, [exported_id])


@receiver(closing.forgetting)
def forget_weights(study: Study, **_: Any) -> None:
    for run in study.weighting_runs.select_related("job"):
        forget_all(run.folder)
