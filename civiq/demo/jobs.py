"""Run the demo's jobs as a worker would, but at once."""

from studies.errors import Refused
from studies.jobs import KINDS, Kind, worker
from studies.models import Job, Study


def run(job: Job) -> None:
    """Run a job, and stop the build if it fails."""
    worker.run(job)
    job.refresh_from_db()
    if job.status == Job.Status.FAILED:
        raise Refused(f"The demo’s job “{KINDS[job.kind].title}” failed. {job.message}")


def run_queued(study: Study, *kinds: Kind) -> None:
    """Run the queued jobs of these kinds, or of every kind, until none is left."""
    names = [kind.name for kind in kinds] or list(KINDS)
    while job := study.jobs.filter(status=Job.Status.QUEUED, kind__in=names).first():
        run(job)
