from typing import Any

from django.db.models import F

from coins import access, rules
from coins.models import Stock
from studies import navigation
from studies.access import StaffRequest

navigation.add_tab("Desk", "desk", rule=access.STAFF_DESK, order=56)
navigation.add_tab("Books", "books", section="Coins", rule=access.READ_BOOKS, order=57)
navigation.add_tab(
    "Rules and rewards", "coin-rules", section="Coins", rule=access.SET_RULES, order=58
)

LOW_STOCK = 5


@navigation.panel("coins/desk_panel.html", rule=access.STAFF_DESK, order=15)
def desk(request: StaffRequest) -> dict[str, Any]:
    return {"scheme": rules.scheme_of(request.study)}


@navigation.panel("coins/stock_panel.html", rule=access.SET_RULES, order=60)
def stock(request: StaffRequest) -> dict[str, Any]:
    stocked = Stock.objects.filter(venue__study=request.study, handed__gt=0)
    low = stocked.filter(supplied__lt=F("handed") + LOW_STOCK)
    return {
        "scheme": rules.scheme_of(request.study),
        "low": low.select_related("reward", "venue__event")[:5],
    }
