"""Show a story's flag and checks on its review screen."""

from typing import Any
from uuid import uuid4

from items import access
from items.models import Item
from items.review.aids import aid
from items.stories.flags import RUNS, standing_of
from llms.models import endpoints_in_use
from studies.access import StaffRequest


@aid("items/stories/aid.html", order=5)
def checks_aid(request: StaffRequest, item: Item) -> dict[str, Any] | None:
    """Show a story's checks beside it, with the models that could still be asked."""
    if not (standing := standing_of(item)):
        return None
    may_ask = access.ASK_MODELS.admits(request.roles) and item.status != Item.Status.REJECTED
    endpoints = list(endpoints_in_use(request.study)) if may_ask else []
    return {
        "standing": standing,
        "runs": RUNS,
        "lacks_model": may_ask and not endpoints,
        "unasked": [each for each in endpoints if each.model not in standing.finished_by],
        "nonce": uuid4(),
    }
