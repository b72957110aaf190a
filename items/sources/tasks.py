"""Run the background job that reads URLs, files and tables."""

from django.urls import reverse

from items import access
from studies import jobs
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
