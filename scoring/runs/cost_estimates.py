"""What a run is likely to take, at each endpoint."""

from collections.abc import Iterable
from typing import Any

from governance.releases.models import Release
from llms import approvals
from llms.budget import in_dollars
from llms.models import StoredEndpoint
from scoring.kinds.registry import SCORERS
from scoring.runs.models import Run, Yardstick


def estimate(
    release: Release, method: str, endpoints: Iterable[StoredEndpoint]
) -> dict[str, Any] | None:
    """Estimate a run's size and its cost at each endpoint, or return None until it is measured."""
    if not (yardstick := Yardstick.objects.filter(release=release).first()):
        return None
    sizes = [yardstick.sizes[scope][method] for scope in ("whole", "sample")]
    approved = set(approvals.standing(release.study).values_list("endpoint", flat=True))
    rows = [
        {
            "endpoint": endpoint,
            "is_approved": endpoint.pk in approved,
            "costs": [_cost(endpoint, size, usage) for size in sizes],
            "is_from_a_run": usage is not None,
        }
        for endpoint in endpoints
        for usage in [_latest_usage(release, endpoint)]
    ]
    kinds = sizes[0]["kinds"]
    has_options = any(scorer.run_fields for kind, scorer in SCORERS.items() if kind in kinds)
    return {"sizes": sizes, "rows": rows, "kinds": kinds, "has_options": has_options}


def _latest_usage(release: Release, endpoint: StoredEndpoint) -> dict[str, Any] | None:
    """Return what the study's latest finished run of this model used, if it was never resumed."""
    runs = Run.objects.filter(
        study=release.study,
        endpoint=endpoint,
        model=endpoint.model,
        judge=None,
        summary__isnull=False,
        usage__rechecked=0,
    )
    return runs.order_by("-number").values_list("usage", flat=True).first()


def _cost(endpoint: StoredEndpoint, size: dict[str, int], usage: dict[str, Any] | None) -> str:
    """An earlier run shows how long the model's replies are, and how often it is asked again."""
    sent, received = size["sent"], size["received"]
    if usage:
        sent = sent * usage["calls"] // usage["prompts"]
        received = max(received, size["calls"] * usage["completion_tokens"] // usage["prompts"])
    dollars = endpoint.cost(sent, received)
    return in_dollars(dollars) if dollars else "No price"
