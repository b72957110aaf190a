"""Run cross-group prompting as a background job."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from items import access
from items.models import Item, Revision
from llms import approvals
from llms.errors import ModelError
from llms.models import StoredEndpoint, usable_endpoint
from studies import audit, jobs
from studies.errors import Refused
from studies.models import Job, Study, User

_BATCH = 20
_TURN = 30  # seconds for which a long run keeps the worker while other jobs wait


@transaction.atomic
def start(*, study: Study, endpoint_id: int, item: Item | None = None, by: User | None) -> Job:
    """Queue one item, or all that await review and have no result from the endpoint's model."""
    access.ASK_MODELS.require(by, study)
    endpoint = _in_use(endpoint_id, study)
    under_way = list(study.jobs.filter(status__in=Job.ACTIVE))
    job = prompt_across_groups.start(
        study=study, by=by, endpoint_id=endpoint.pk, item_id=item and item.pk
    )
    if job not in under_way:
        subject = item or "Items that await review"
        audit.record("cross_group.started", subject, study=study, by=by, endpoint=endpoint.name)
    return job


@jobs.kind("cross-group", title="Cross-group prompting", rule=access.ASK_MODELS)
def prompt_across_groups(job: Job) -> str:
    from items.crossgroup import backlog
    from items.crossgroup.comparisons import compare

    study, item_id = job.study, job.arguments["item_id"]
    stored = _in_use(job.arguments["endpoint_id"], study)
    chosen = (
        backlog.comparable(study).filter(pk=item_id) if item_id else backlog.awaiting_review(study)
    )
    items = backlog.lacking(chosen, model=stored.model, persona=study.persona)
    ids = list(items.order_by("rank", "pk").values_list("pk", flat=True))
    message = f"Asking {stored} plainly, and as {study.persona}"
    total, must_give_way = job.done + len(ids), jobs.turn(_TURN)
    jobs.report(job, message, done=job.done, total=total)
    try:
        heed = partial(jobs.stop_if_cancelled, job)
        results = compare(_revisions(items, ids), stored.endpoint, study.persona, heed=heed)
        with closing(results):
            for done, _ in enumerate(results, start=job.done + 1):
                jobs.report(job, message, done=done, total=total)
                _in_use(stored.pk, study)
                if done < total and must_give_way():
                    raise jobs.GaveWay
    except ModelError as error:
        raise Refused(f"{error} Finished items are kept, and are not asked again.") from None
    if item_id:
        return reverse("item", args=[study.slug, item_id])
    return reverse("cross-group", args=[study.slug])


def _in_use(endpoint_id: int, study: Study) -> StoredEndpoint:
    endpoint = usable_endpoint(study, endpoint_id)
    approvals.require_for_bank(endpoint, study)
    return endpoint


def _revisions(items: QuerySet[Item], ids: list[int]) -> Iterator[Revision]:
    """Read a few at a time, since editors reword and decide items while a long run goes on."""
    for first in range(0, len(ids), _BATCH):
        batch = items.filter(pk__in=ids[first : first + _BATCH]).order_by("rank", "pk")
        yield from [item.revision for item in batch.select_related("current_revision")]
