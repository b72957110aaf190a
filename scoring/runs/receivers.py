"""Have a release's baselines worked out once it is published."""

from typing import Any

from django.dispatch import receiver

from governance.releases import signals
from governance.releases.models import Release
from scoring.runs.tasks import measure_release


@receiver(signals.published)
def work_out_baselines(release: Release, **_: Any) -> None:
    measure_release.start(study=release.study, by=None, release_id=release.pk)
