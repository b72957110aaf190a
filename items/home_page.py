"""What this package shows on a study's home page."""

from typing import Any

from items import access
from items.models import Item
from items.review import queue
from items.topics import coverage
from studies.access import StaffRequest
from studies.home import registry
from studies.models import Role

MOST_COUNTED = 10_000


@registry.panel("items/bank/panel.html", rule=access.READ, order=40)
def bank(request: StaffRequest) -> dict[str, Any]:
    """Count the study's items by status, for the home page."""
    ids = request.study.items.values("pk")
    counts = {each: ids.filter(status=each)[: MOST_COUNTED + 1].count() for each in Item.Status}
    return {
        "counts": {status: count for status, count in counts.items() if count},
        "most": MOST_COUNTED,
        "may_import": access.WRITE.admits(request.roles),
    }


LANES = {
    Item.Lane.ASSIGNEE: "For you alone",
    Item.Lane.EXPERT: "Need an expert",
    Item.Lane.SECOND_EDITOR: "Second round",
    Item.Lane.ANY_EDITOR: "First round",
}


@registry.panel("items/review/queue_panel.html", rule=access.REVIEW, order=10)
def waiting_for_you(request: StaffRequest) -> dict[str, Any]:
    waiting = queue.waiting(study=request.study, editor=request.user)
    counts = {LANES[lane]: count for lane, count in waiting.items() if count}
    return {"counts": counts, "most": queue.MOST_COUNTED}


@registry.panel("items/review/disputes_panel.html", rule=access.OVERSEE, order=11)
def disputes(request: StaffRequest) -> dict[str, Any]:
    study = request.study
    has_expert = study.memberships.filter(role=Role.EXPERT).exists()
    awaiting = study.items.filter(lane=Item.Lane.EXPERT, is_held=False)
    return {
        "disputed": study.items.filter(status=Item.Status.DISPUTED).count(),
        "lacks_expert": not has_expert and awaiting.exists(),
    }


@registry.panel("items/topics/panel.html", rule=access.CURATE, order=45)
def topics(request: StaffRequest) -> dict[str, Any]:
    gaps = coverage.gaps(request.study)
    return {
        "has_topics": request.study.topics.exists(),
        "gaps": [(gap, count) for gap in gaps if (count := gap.rows.count())],
    }
