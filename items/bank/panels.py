from typing import Any

from items import access
from items.models import Item
from studies import navigation
from studies.access import StaffRequest

MOST_COUNTED = 10_000

navigation.add_tab("Bank", "bank", section="Items", rule=access.READ, order=20)
navigation.add_tab("Import", "items-import", section="Items", rule=access.WRITE, order=23)


@navigation.panel("items/bank/panel.html", rule=access.READ, order=40)
def bank(request: StaffRequest) -> dict[str, Any]:
    """Count the study's items by status, for the home page."""
    ids = request.study.items.values("pk")
    counts = {each: ids.filter(status=each)[: MOST_COUNTED + 1].count() for each in Item.Status}
    return {
        "counts": {status: count for status, count in counts.items() if count},
        "most": MOST_COUNTED,
        "may_import": access.WRITE.admits(request.roles),
    }
