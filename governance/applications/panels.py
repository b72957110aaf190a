from governance import access
from studies import navigation

navigation.add_tab(
    "Access requests",
    "applications",
    section="Data",
    rule=access.OVERSEE,
    order=73,
    group="Governance",
)
