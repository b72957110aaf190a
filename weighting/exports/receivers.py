"""Delete stored exports when a person withdraws or the study ends, as any may hold their rows."""

from typing import Any

from django.dispatch import receiver

from studies import closing
from studies.models import Study
from surveys import signals
from weighting.exports import storage
from weighting.exports.models import Export


@receiver(signals.withdrawn)
def forget_exports(study: Study, **_: Any) -> None:
    storage.retire(study.exports.all(), Export.State.WITHDRAWN)


@receiver([closing.closed, closing.forgetting])
def delete_exports(study: Study, **_: Any) -> None:
    storage.retire(study.exports.all(), Export.State.DELETED)
