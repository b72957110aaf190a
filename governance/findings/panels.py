from governance import access
from studies import navigation

navigation.add_tab(
    "Findings", "findings", section="Data", rule=access.SEE_RELEASES, order=70, group="Governance"
)
