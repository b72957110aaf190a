"""The leaderboard's background jobs."""

from django.urls import reverse

from governance.releases.models import Release
from scoring import access
from scoring.runs.models import Run
from studies import jobs
from studies.jobs.chores import chore
from studies.models import Job


@jobs.kind("stability", title="Testing the stability of ranks", rule=access.PUBLISH)
def rank_stability(job: Job) -> str:
    from scoring.leaderboard.stability import work_out

    jobs.report(job, "Shuffling the models", done=0, total=0)
    work_out(job.study.releases.get(pk=job.arguments["release_id"]))
    return reverse("leaderboard", args=[job.study.slug])


@jobs.kind("carrying", title="Carrying the leaderboard over to a release", rule=access.PUBLISH)
def carry_runs(job: Job) -> str:
    from scoring.leaderboard.carrying import carry

    jobs.report(job, "Comparing the releases", done=0, total=0)
    carry(job.study.releases.get(pk=job.arguments["release_id"]))
    return reverse("leaderboard", args=[job.study.slug])


@jobs.kind("picks", title="Reading a model’s answers to the public sample", rule=access.PUBLISH)
def read_picks(job: Job) -> str:
    from scoring.engine import record
    from scoring.runs import picks

    run = job.study.scoring_runs.get(number=job.arguments["number"])
    picks.store(run, record.load(run.folder).calls)
    return run.get_absolute_url()


@chore
def read_older_runs() -> None:
    """Have the answers read, once, of each published run that was scored before any were stored."""
    published = Run.objects.filter(is_published=True, release__status=Release.Status.PUBLISHED)
    for run in published.filter(picks=None).only("study", "number"):
        if not run.study.jobs.filter(kind=read_picks.name, arguments__number=run.number).exists():
            read_picks.start(study=run.study, by=None, number=run.number)
