from typing import Any

from django.db.models import Q

from items import access
from items.models import Item
from items.review.aids import aid
from items.similar.models import Pair
from studies import navigation
from studies.access import StaffRequest
from studies.models import Role

navigation.add_tab(
    "Near-duplicates",
    "similar",
    section="Items",
    rule=access.READ,
    order=25,
    hidden_from=[Role.RESEARCHER, Role.GOVERNANCE],
)


@aid("items/similar/aid.html", order=30)
def near_duplicates(request: StaffRequest, item: Item) -> dict[str, Any] | None:
    own = item.current_revision_id
    pairs = Pair.objects.filter(Q(earlier=own) | Q(later=own)).undecided()
    others = [
        (pair.later if pair.earlier_id == own else pair.earlier, pair.percent)
        for pair in pairs.select_related("earlier__item", "later__item").order_by("-likeness")
    ]
    return {"others": others} if others else None
