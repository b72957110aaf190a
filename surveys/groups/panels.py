from studies import navigation
from surveys import access

navigation.add_tab("Named groups", "groups", section="Design", rule=access.SEE_SURVEY, order=52)
navigation.add_tab(
    "Groups", "group-decisions", section="Governance", rule=access.APPROVE_GROUPS, order=75
)
