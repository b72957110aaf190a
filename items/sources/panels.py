"""Add the tab of sources."""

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
