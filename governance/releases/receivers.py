"""Take people out of the release ledger when they go, and say whether a study has a release."""

from typing import Any

from django.dispatch import receiver

from governance.releases import ledger, visibility
from llms import approvals
from studies import closing
from studies.models import Study
from surveys.signals import withdrawn
from weighting.imports.signals import removed


@receiver(approvals.has_release)
def has_issued(study: Study, **_: Any) -> bool:
    """Tell whether the public has seen a release, even one that only the ledger still knows."""
    return visibility.issued(study).exists() or bool(ledger.entries(study))


@receiver(withdrawn)
def forget_person(study: Study, exported_id: str, **_: Any) -> None:
    ledger.forget(study, [exported_id])


@receiver(removed)
def forget_import(study: Study, exported_ids: list[str], **_: Any) -> None:
    ledger.forget(study, exported_ids)


@receiver(closing.forgetting)
def forget_everyone(study: Study, **_: Any) -> None:
    ledger.forget_everyone(study)
