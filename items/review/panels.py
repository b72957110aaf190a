from typing import Any

from items import access
from items.models import Item
from items.review import queue
from studies import navigation
from studies.access import StaffRequest
from studies.models import Role

navigation.add_tab("Queue", "review", section="Review", rule=access.REVIEW, order=10)
navigation.add_tab("Disputes", "disputes", section="Review", rule=access.OVERSEE, order=11)

LANES = {
    Item.Lane.ASSIGNEE: "For you alone",
    Item.Lane.EXPERT: "Need an expert",
    Item.Lane.SECOND_EDITOR: "Second round",
    Item.Lane.ANY_EDITOR: "First round",
}


@navigation.panel("items/review/queue_panel.html", rule=access.REVIEW, order=10)
def waiting_for_you(request: StaffRequest) -> dict[str, Any]:
    waiting = queue.waiting(study=request.study, editor=request.user)
    counts = {LANES[lane]: count for lane, count in waiting.items() if count}
    return {"counts": counts, "most": queue.MOST_COUNTED}


@navigation.panel("items/review/disputes_panel.html", rule=access.OVERSEE, order=11)
def disputes(request: StaffRequest) -> dict[str, Any]:
    study = request.study
    has_expert = study.memberships.filter(role=Role.EXPERT).exists()
    awaiting = study.items.filter(lane=Item.Lane.EXPERT, is_held=False)
    return {
        "disputed": study.items.filter(status=Item.Status.DISPUTED).count(),
        "lacks_expert": not has_expert and awaiting.exists(),
    }
