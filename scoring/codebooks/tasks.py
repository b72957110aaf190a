"""The job that builds a release's codebook of values."""

from scoring import access
from studies import jobs
from studies.models import Job


@jobs.kind("codebook", title="Building a codebook of values", rule=access.SCORE)
def build_codebook(job: Job) -> str:
    from scoring.codebooks.builder import build

    return build(job, **job.arguments).get_absolute_url()
