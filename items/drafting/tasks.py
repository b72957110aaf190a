"""Run drafting as a background job."""

from items import access
from items.drafting.models import Run
from llms import approvals
from llms.models import StoredEndpoint, usable_endpoint
from studies import jobs
from studies.errors import Refused
from studies.models import Job, Study

# After this long it gives way to any job that waits.
TURN_SECONDS = 20


@jobs.kind("items.draft", title="Drafting items", rule=access.ASK_MODELS)
def draft(job: Job) -> str:
    # Every web process loads this module; only the worker needs the model client.
    from items.drafting.orders import Order
    from items.drafting.runner import Drafter

    access.ASK_MODELS.require(job.started_by, job.study)
    run = Run.objects.get(job=job)
    run.job = job
    must_give_way = jobs.turn(TURN_SECONDS)
    Drafter(
        run,
        Order(**job.arguments["order"]),
        endpoint_of(run),
        # Stops the run once its endpoint is retired or loses its approval.
        watch=lambda done, total: endpoint_of(run),
        is_time_up=must_give_way,
    ).finish()
    return run.get_absolute_url()


def endpoint_of(run: Run) -> StoredEndpoint:
    """Return the run's endpoint, as long as an administrator still offers it."""
    endpoint = usable_endpoint(run.study, run.endpoint_id)
    if endpoint.model != run.model:
        raise Refused(f"The endpoint for {run.model} was changed; start a new run.")
    require_approval(endpoint, run.study, run.job.arguments["order"]["kind"])
    return endpoint


def require_approval(endpoint: StoredEndpoint, study: Study, kind: str) -> None:
    from items.drafting.recipes import RECIPES

    if RECIPES[kind].quotes_bank:
        approvals.require_for_bank(endpoint, study)
