"""Scoring's background jobs."""

from functools import partial

from django.urls import reverse

from scoring import access
from studies import jobs
from studies.models import Job


@jobs.kind("scoring", title="Scoring a model", rule=access.SCORE)
def score_model(job: Job) -> str:
    from scoring.runs.results import finish

    run = job.study.scoring_runs.get(number=job.arguments["number"])
    finish(run, job)
    return run.get_absolute_url()


@jobs.kind("baselines", title="Working out a release’s baselines", rule=access.SCORE)
def measure_release(job: Job) -> str:
    from scoring.runs.baselines import measure

    measure(job.study.releases.get(pk=job.arguments["release_id"]), partial(jobs.report, job))
    return reverse("scoring-new", args=[job.study.slug])
