from governance import access
from studies import navigation

navigation.add_tab(
    "Misuse reports",
    "misuse-reports",
    section="Data",
    rule=access.GOVERN,
    order=75,
    group="Governance",
)
