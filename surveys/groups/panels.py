from studies import navigation
from studies.models import Role
from surveys import access

navigation.add_tab(
    "Named groups",
    "groups",
    section="Survey",
    rule=access.SEE_SURVEY,
    order=42,
    group="Design",
    hidden_from=[Role.FIELD],
)
navigation.add_tab(
    "Group approvals",
    "group-decisions",
    section="Data",
    rule=access.APPROVE_GROUPS,
    order=72,
    group="Governance",
)
