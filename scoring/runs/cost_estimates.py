"""What a run is likely to take, at each endpoint."""

from collections.abc import Iterable
from typing import Any

from governance.releases.models import Release
from llms import approvals
from llms.budget import in_dollars
from llms.models import StoredEndpoint
from scoring.kinds.registry import SCORERS
from scoring.runs.models import Yardstick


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
            "costs": [_cost(endpoint, size) for size in sizes],
        }
        for endpoint in endpoints
    ]
    kinds = sizes[0]["kinds"]
    has_options = any(scorer.run_fields for kind, scorer in SCORERS.items() if kind in kinds)
    return {"sizes": sizes, "rows": rows, "kinds": kinds, "has_options": has_options}


def _cost(endpoint: StoredEndpoint, size: dict[str, int]) -> str:
    dollars = endpoint.cost(size["sent"], size["received"])
    return in_dollars(dollars) if dollars else "No price"
