"""What this package shows on a study's home page."""

from typing import Any

from django.db.models import F

from coins import access, rules
from coins.models import Stock
from studies.access import StaffRequest
from studies.home import registry

LOW_STOCK = 5


@registry.panel("coins/desk_panel.html", rule=access.STAFF_DESK, order=15)
def desk(request: StaffRequest) -> dict[str, Any]:
    return {"scheme": rules.scheme_of(request.study)}


@registry.panel("coins/stock_panel.html", rule=access.SET_RULES, order=60)
def stock(request: StaffRequest) -> dict[str, Any]:
    stocked = Stock.objects.filter(venue__study=request.study, handed__gt=0)
    low = stocked.filter(supplied__lt=F("handed") + LOW_STOCK)
    return {
        "scheme": rules.scheme_of(request.study),
        "low": low.select_related("reward", "venue__event")[:5],
    }
