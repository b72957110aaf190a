"""The job that tests whether ranked models keep their ranks."""

from django.urls import reverse

from scoring import access
from studies import jobs
from studies.models import Job


@jobs.kind("stability", title="Testing the stability of ranks", rule=access.PUBLISH)
def rank_stability(job: Job) -> str:
    from scoring.leaderboard.stability import work_out

    work_out(job.study.releases.get(pk=job.arguments["release_id"]))
    return reverse("leaderboard", args=[job.study.slug])
