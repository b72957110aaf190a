"""Any stored export may hold a person who withdraws, and none outlasts the study."""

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
