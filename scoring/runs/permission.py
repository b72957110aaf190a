"""Whether a run may send its items. It is asked at the start, and all the while that it runs."""

from governance.releases.models import Release
from llms import approvals
from llms.models import StoredEndpoint
from scoring.runs.models import Run
from studies.errors import Refused
from studies.models import Study


def require_published(release: Release) -> None:
    if not Release.objects.filter(pk=release.pk, status=Release.Status.PUBLISHED).exists():
        raise Refused(f"{release} is not published, so no model is scored on it.")


def require_approved(endpoint: StoredEndpoint, study: Study, what: str, way_out: str = "") -> None:
    """At the very address and model that `endpoint` was read with."""
    held = {"endpoint": endpoint, "base_url": endpoint.base_url, "model": endpoint.model}
    if not approvals.standing(study).filter(endpoint__is_active=True, **held).exists():
        raise Refused(
            f"{endpoint} lacks governance’s approval to be sent {what}. Ask for that{way_out}."
        )


def endpoint_for(run: Run) -> StoredEndpoint:
    """The run's endpoint as it is now."""
    require_published(run.release)
    endpoint = StoredEndpoint.objects.get(pk=run.endpoint_id or 0)
    if not endpoint.is_active:
        raise Refused(f"{endpoint} is retired. Choose another, or ask an administrator.")
    if (endpoint.base_url, endpoint.model) != (run.base_url, run.model):
        raise Refused(f"{endpoint} now names another address or model. Start a new run.")
    if not run.is_sample:
        require_approved(endpoint, run.study, "controlled items", ", or run on the public sample")
    if run.judge:
        require_approved(run.judge, run.study, "the stories’ values")
        if run.judge.model != run.protocol["judge"]:
            raise Refused(f"{run.judge} now names another model. Start a new run.")
    if run.dollar_budget is not None and not (endpoint.input_price or endpoint.output_price):
        raise Refused(f"No prices are set for {endpoint}, so give the budget in calls.")
    return endpoint
