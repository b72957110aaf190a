"""Whether a run may send its items. It is asked at the start, and all the while that it runs."""

from governance.releases.models import Release
from llms import approvals
from llms.budget import Budget
from llms.models import StoredEndpoint, usable_endpoint
from scoring.runs.models import Run
from studies.errors import Refused


def require_published(release: Release) -> None:
    if not Release.objects.filter(pk=release.pk, status=Release.Status.PUBLISHED).exists():
        raise Refused(f"{release} is not published, so no model is scored on it.")


def endpoint_for(run: Run) -> StoredEndpoint:
    """Return the run's endpoint as it is now, or refuse if the run may not use it."""
    require_published(run.release)
    endpoint = usable_endpoint(run.study, run.endpoint_id)
    if (endpoint.base_url, endpoint.model) != (run.base_url, run.model):
        raise Refused(f"{endpoint} now names another address or model. Start a new run.")
    if not run.is_sample:
        approvals.require(endpoint, run.study, "controlled items", ", or run on the public sample")
    if run.judge:
        approvals.require(run.judge, run.study, "the stories’ values")
        if run.judge.model != run.protocol["judge"]:
            raise Refused(f"{run.judge} now names another model. Start a new run.")
    for asked in filter(None, (endpoint, run.judge)):
        if Budget(dollars=run.dollar_budget).lacks_prices(asked.prices):
            raise Refused(f"No prices are set for {asked}, so give the budget in calls.")
    return endpoint
