"""Add the Dilemmas tab, and show a dilemma's place in the grid on its review screen."""

from typing import Any

from django.utils.http import urlencode

from items import access
from items.dilemmas import labels
from items.dilemmas.study_grid import grid_of
from items.kinds.dilemma import KIND
from items.models import Item
from items.review.aids import aid
from studies import navigation
from studies.access import StaffRequest
from studies.models import Role

navigation.add_tab(
    "Dilemmas",
    "dilemmas",
    section="Items",
    rule=access.READ,
    order=24,
    hidden_from=[Role.GOVERNANCE],
)


@aid("items/dilemmas/aid.html", order=6)
def place_aid(request: StaffRequest, item: Item) -> dict[str, Any] | None:
    """Show a dilemma's facet, role and faults of labelling beside it."""
    if item.kind != KIND.name:
        return None
    grid, details = grid_of(request.study), item.revision.details
    cell = grid.cell_of(details)
    return {
        "faults": list(labels.faults_of(details, grid)),
        "facet": grid.facet(details.get("facet", "")),
        "role": cell and grid.role(cell.role),
        "query": cell and urlencode(cell._asdict()),
        "labels": grid.names,
    }
