"""What this package shows on a study's home page."""

from typing import Any

from studies.access import StaffRequest
from studies.home import registry
from tabular.smallest_cell import SMALLEST_CELL
from weighting import access

registry.add_step(
    "Weigh the answers",
    "weighting",
    rule=access.WEIGH,
    order=50,
    done=lambda study: study.weighting_runs.exists(),
    who=f"A researcher, once each item has {SMALLEST_CELL} or more",
)


@registry.panel("weighting/runs/panel.html", rule=access.WEIGH, order=20)
def latest_run(request: StaffRequest) -> dict[str, Any]:
    return {"run": request.study.weighting_runs.order_by("pk").last()}
