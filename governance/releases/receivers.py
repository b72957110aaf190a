from typing import Any

from django.dispatch import receiver

from governance.releases import finding
from llms import approvals
from studies.models import Study


@receiver(approvals.has_release)
def has_issued(study: Study, **_: Any) -> bool:
    return finding.issued(study).exists()
