"""Run the search for keywords as a background job."""

from django.urls import reverse

from items import access
from items.topics import suggestions
from studies import jobs
from studies.models import Job


@jobs.kind("topics.suggest", title="Looking for keywords", rule=access.CURATE)
def suggest_keywords(job: Job) -> str:
    def report(done: int, total: int) -> None:
        jobs.report(job, "Reading the sources", done=done, total=total)

    suggestions.search(study=job.study, by=job.started_by, report=report)
    return reverse("topic-suggestions", args=[job.study.slug])
