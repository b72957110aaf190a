"""Add the cross-group tab, and show the shift beside an item."""

from typing import Any

from items import access
from items.crossgroup.summary import describe
from items.kinds import CHOICES
from items.models import Item
from items.review.aids import aid
from llms.models import endpoints_in_use
from studies import navigation
from studies.access import StaffRequest

navigation.add_tab("Cross-group", "cross-group", section="Review", rule=access.ASK_MODELS, order=34)


@aid("items/crossgroup/aid.html", order=40)
def shift_aid(request: StaffRequest, item: Item) -> dict[str, Any] | None:
    if item.rules.is_check or item.kind not in CHOICES:
        return None
    results = list(item.revision.comparisons.order_by("model"))
    may_ask = access.ASK_MODELS.admits(request.roles)
    if not results and not may_ask:
        return None
    endpoints = list(endpoints_in_use(request.study)) if may_ask else []
    asked = {result.model for result in results if result.persona == request.study.persona}
    return {
        "results": [describe(result, item.revision.wording) for result in results],
        "unasked": [endpoint for endpoint in endpoints if endpoint.model not in asked],
    }
