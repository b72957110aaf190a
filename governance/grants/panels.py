from governance import access
from studies import navigation

navigation.add_tab(
    "Grants", "grants", section="Data", rule=access.OVERSEE, order=74, group="Governance"
)
