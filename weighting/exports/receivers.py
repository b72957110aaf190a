"""A withdrawal deletes the study's stored exports, since any of them may hold that person."""

from typing import Any

from django.dispatch import receiver

from studies.models import Study
from surveys import signals
from weighting.exports import keeping
from weighting.exports.models import Export


@receiver(signals.withdrawn)
def forget_exports(study: Study, **_: Any) -> None:
    keeping.retire(study.exports.all(), Export.State.WITHDRAWN)
