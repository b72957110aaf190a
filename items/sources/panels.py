"""Add the tabs of sources and outlets."""

from items import access
from studies import navigation
from studies.models import Role

navigation.add_tab(
    "Sources",
    "sources",
    section="Sources",
    rule=access.READ,
    order=11,
    hidden_from=[Role.GOVERNANCE],
)
navigation.add_tab("Outlets", "outlets", section="Sources", rule=access.CURATE, order=12)
