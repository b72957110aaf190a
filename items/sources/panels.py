"""Add the tab of sources."""

from items import access
from studies import navigation

navigation.add_tab("Sources", "sources", section="Sources", rule=access.READ, order=30)
