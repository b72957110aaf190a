"""Start and resume runs of drafting."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from uuid import UUID

from django.db import transaction

from items import access
from items.drafting import plan, tasks
from items.drafting.budget import ample, require_prices
from items.drafting.models import Run
from items.drafting.orders import Order
from items.kinds import story
from items.models import Item, Revision
from llms.budget import Budget
from llms.models import StoredEndpoint, usable_endpoint
from studies import audit, jobs
from studies.errors import Refused
from studies.jobs import worker
from studies.models import Job, Study, User


@transaction.atomic
def start(
    *, study: Study, order: Order, endpoint: StoredEndpoint, budget: Budget, nonce: UUID, by: User
) -> Run:
    """Queue a run. A form that is sent twice has one nonce, and so spends one budget."""
    access.ASK_MODELS.require(by, study)
    Study.lock(study.pk)
    if run := study.drafting_runs.filter(nonce=nonce).first():
        return run
    usable_endpoint(study, endpoint.pk)
    tasks.require_approval(endpoint, study, order.kind)
    require_prices(budget, endpoint)
    job = tasks.draft.start(study=study, by=by, order=asdict(order), nonce=str(nonce))
    return _record(job, order, endpoint, budget, nonce)


def start_checks(*, revision: Revision, endpoint: StoredEndpoint, nonce: UUID, by: User) -> Run:
    """Queue the checks of one story, with the budget that the drafting page would suggest."""
    item, study = revision.item, revision.item.study
    access.ASK_MODELS.require(by, study)
    if run := study.drafting_runs.filter(nonce=nonce).first():
        return run
    if item.kind != story.KIND.name or item.status == Item.Status.REJECTED:
        raise Refused("Only a story that is not rejected can be checked.")
    if item.current_revision_id != revision.pk:
        raise Refused("This story was reworded while you had it open. Check the new wording.")
    order = Order(item.kind, count=0, revisions=[revision.pk], afresh=True)
    if not (steps := plan.plan(study, order, endpoint.model).steps):
        raise Refused(f"{endpoint.model} has checked this wording already.")
    budget = ample(plan.estimate(study, order, steps, endpoint), endpoint)
    return start(study=study, order=order, endpoint=endpoint, budget=budget, nonce=nonce, by=by)


@contextmanager
def as_command(
    *, study: Study, order: Order, endpoint: StoredEndpoint, budget: Budget
) -> Iterator[Run]:
    """Yield a run that the caller carries out. The operator's endpoint is not stored."""
    require_prices(budget, endpoint)
    with worker.as_command(tasks.draft, study) as job:
        yield _record(job, order, endpoint, budget)


@transaction.atomic
def resume(*, run: Run, budget: Budget, by: User) -> None:
    """Queue a stopped run again. The budget is for the whole run, with what it has spent."""
    job = Job.objects.select_for_update().get(pk=run.job_id)
    jobs.resume(job=job, by=by)
    if job.can_resume:
        require_prices(budget, tasks.endpoint_of(run))
        limits = {"dollar_budget": budget.dollars, "token_budget": budget.tokens}
        Run.objects.filter(pk=run.pk).update(**limits)
        if job.status == Job.Status.FAILED:
            # A run that failed for its replies has left what it gave up on open again.
            Run.objects.filter(pk=run.pk, barren_replies__gt=0).update(
                barren_replies=0, shortfall=0
            )
        audit.record("drafting.budget_set", run, study=run.study, by=by, budget=str(budget))


@transaction.atomic
def _record(
    job: Job, order: Order, endpoint: StoredEndpoint, budget: Budget, nonce: UUID | None = None
) -> Run:
    run = job.study.drafting_runs.create(
        job=job,
        nonce=nonce,
        description=plan.describe(job.study, order),
        endpoint=endpoint if endpoint.pk else None,
        model=endpoint.model,
        dollar_budget=budget.dollars,
        token_budget=budget.tokens,
    )
    if order.afresh:
        plan.take_up_again(job.study, order, endpoint.model, filtered_too=True)
    job.result_url = run.get_absolute_url()
    job.save(update_fields=["result_url"])
    detail = {"order": run.description, "model": run.model, "budget": str(budget)}
    audit.record("drafting.started", run, study=job.study, by=job.started_by, **detail)
    return run
