"""Run the search for near-duplicates, and the model's download, as background jobs."""

from django.db import transaction
from django.urls import reverse

from items import access
from items.similar import methods
from llms import embeddings
from studies import audit, jobs
from studies.errors import Refused
from studies.models import Job, Study, User

# A first search of a large bank takes minutes, and nobody asked for it to go first.
TURN_SECONDS = 30


@jobs.kind("items.similar", title="Looking for near-duplicates", rule=access.WRITE)
def search(job: Job) -> str:
    # Every web process loads this module; only the worker needs NumPy.
    from items.similar.pairs import find_pairs

    must_give_way = jobs.turn(TURN_SECONDS)

    def progress(step: str, done: int, total: int) -> None:
        jobs.report(job, step, done=done, total=total)
        if must_give_way():
            raise jobs.GaveWay

    find_pairs(job.study, methods.best_for(job.study), progress)
    return reverse("similar", args=[job.study.slug])


@jobs.kind("items.similar.model", title="Getting the embedding model", rule=access.OVERSEE)
def download(job: Job) -> str:
    if not embeddings.is_in(methods.model_folder()):
        jobs.report(job, f"Downloading {embeddings.MODEL}", done=0, total=1)
        embeddings.download(methods.model_folder())
        audit.record("model.downloaded", embeddings.MODEL, study=job.study, by=job.started_by)
    queue_search(study=job.study, by=None)
    return reverse("similar", args=[job.study.slug])


@transaction.atomic
def queue_search(*, study: Study, by: User | None) -> Job:
    """Queue a search for near-duplicates, unless one is waiting.

    One waiting job serves every change. A running one may already have read the bank.
    """
    access.WRITE.require(by, study)
    Study.lock(study.pk)
    latest = study.jobs.filter(kind=search.name).order_by("pk").last()
    if latest and latest.status == Job.Status.QUEUED:
        return latest
    return search.start(study=study, by=by, after=latest and latest.pk)


def get_model(*, study: Study, by: User) -> Job:
    """Start the job that downloads the embedding model."""
    if not methods.model_suits(study):
        raise Refused("The model knows only English, so this study is compared by spelling.")
    return download.start(study=study, by=by)
