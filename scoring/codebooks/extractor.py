"""How the site turns texts into values."""

from django.conf import settings

from llms import approvals, embeddings
from llms.models import StoredEndpoint
from scoring.codebooks.models import Embedding
from scoring.kinds.open_text import descriptions
from scoring.kinds.open_text.descriptions import Extractor, Progress
from studies import jobs
from studies.models import Job


def extractor_for(
    job: Job, embedding: str, stored: StoredEndpoint | None
) -> tuple[Extractor, Progress]:
    """Return a job's extractor, and the callback that shows its progress.

    The callback ends the job as soon as the endpoint loses its approval.
    """

    def progress(stage: str, done: int, total: int) -> None:
        if stored:
            approvals.require(stored, job.study, "written answers")
        jobs.report(job, stage, done=done, total=total)

    progress("Starting", 0, 1)
    endpoint = stored.endpoint if stored else None
    if embedding == Embedding.SPELLING:
        return Extractor(descriptions.embed, descriptions.NAME, endpoint), progress
    if not embeddings.is_in(place := embeddings.folder(settings.CIVIQ_HOME)):
        progress(f"Downloading {embeddings.MODEL}", 0, 1)
        embeddings.download(place)
    return Extractor.at(place, endpoint), progress
