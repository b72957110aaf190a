from typing import Any

from studies import frame
from studies.access import StaffRequest
from weighting import access

frame.add_tab("Runs", "weighting", section="Weighting", rule=access.WEIGH, order=60)


@frame.panel("weighting/runs/panel.html", rule=access.WEIGH, order=20)
def latest_run(request: StaffRequest) -> dict[str, Any]:
    return {"run": request.study.weighting_runs.order_by("pk").last()}
