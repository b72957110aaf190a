"""Run the background jobs that read URLs, files and tables, and that check outlets."""

from django.urls import reverse

from items import access
from items.sources.outlets.matches import match_again
from studies import jobs
from studies.errors import Refused
from studies.models import Job

# Longer than the longest fetch and pause together, so that every turn gets something done.
TURN_SECONDS = 180


@jobs.kind("sources.read", title="Reading sources", rule=access.CURATE)
def read_arrivals(job: Job) -> str:
    """Read a job's arrivals, and return the page of its one new source or of their outcomes."""
    # Every web process loads this module; only the worker needs the readers.
    from items.sources.arrivals import read_waiting

    must_give_way = jobs.turn(TURN_SECONDS)
    for done, total in read_waiting(job):
        if done < total and must_give_way():
            raise jobs.GaveWay
    match list(job.arrivals.all()[:2]):
        case [only] if only.source and only.status == only.Status.ADDED:
            return only.source.get_absolute_url()
    return reverse("source-arrivals", args=[job.study.slug]) + f"?job={job.pk}"


@jobs.kind("sources.check_outlet", title="Checking an outlet", rule=access.CURATE)
def check_outlet(job: Job) -> str:
    """List an outlet's new articles, and return their page, or the outlets' if it has none."""
    from items.sources.outlets.checks import Check

    if not (outlet := job.study.outlets.filter(pk=job.arguments["outlet"]).first()):
        raise Refused("The outlet has been removed.")
    must_give_way = jobs.turn(TURN_SECONDS)
    for _ in Check(outlet, job).run():
        if must_give_way():
            raise jobs.GaveWay
    if outlet.articles.exists():
        return outlet.get_absolute_url()
    return reverse("outlets", args=[job.study.slug])


@jobs.kind("sources.match", title="Matching articles to topics", rule=access.CURATE)
def match_articles(job: Job) -> str:
    for done, total in match_again(job.study):
        jobs.report(job, "Matching articles to topics", done=done, total=total)
    return reverse("articles", args=[job.study.slug])
