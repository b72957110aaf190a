"""Add the item analysis's tab, and show what the field found of an item on the item's page."""

from typing import Any

from items.models import Item
from items.review.aids import aid
from studies import navigation
from studies.access import StaffRequest
from weighting import access
from weighting.analysis.finding_page import Sight, shown

navigation.add_tab("Item analysis", "analysis", section="Data", rule=access.READ, order=61)


@aid("weighting/analysis/aid.html", order=20)
def field_evidence(request: StaffRequest, item: Item) -> dict[str, Any] | None:
    if item.approved_revision_id is None or not access.READ.admits(request.roles):
        return None
    sight = Sight.of(request)
    ready = item.findings.filter(analysis__in=sight.analyses(request.study))
    found = ready.select_related("analysis__study", "revision").order_by("analysis__wave")
    results = [{"finding": finding, **shown(finding, sight)} for finding in found]
    return {"results": results} if results else None
