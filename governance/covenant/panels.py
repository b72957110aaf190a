from governance import access
from studies import navigation

navigation.add_tab(
    "Covenant", "covenant", section="Data", rule=access.OVERSEE, order=71, group="Governance"
)
