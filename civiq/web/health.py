"""Report the site's health to a supervisor or monitor. It tells nothing about any study."""

import shutil
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse
from django.utils import timezone

from studies.access import outside_studies
from studies.models import Job

LEAST_FREE_BYTES = 200_000_000
PATIENCE = timedelta(minutes=5)


@outside_studies
def health(request: HttpRequest) -> JsonResponse:
    """Say whether the disk, the jobs and the database are in order, with status 503 if not."""
    checks = {"disk": shutil.disk_usage(settings.CIVIQ_HOME).free >= LEAST_FREE_BYTES}
    try:
        checks |= {"jobs": not _is_stalled(), "database": True}
    except DatabaseError:
        checks["database"] = False
    return JsonResponse(checks, status=200 if all(checks.values()) else 503)


def _is_stalled() -> bool:
    """Tell whether a job has waited long, and no worker holds any."""
    now, jobs = timezone.now(), Job.objects.filter(status__in=Job.ACTIVE, is_command=False)
    waiting = jobs.filter(queued_at__lt=now - PATIENCE)
    return waiting.exists() and not jobs.filter(lease_until__gt=now - PATIENCE).exists()
