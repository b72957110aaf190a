from typing import Any

from studies import navigation
from studies.access import StaffRequest
from surveys import access
from surveys.groups.models import NamedGroup, groups_of

navigation.add_tab("Named groups", "groups", section="Design", rule=access.SEE_SURVEY, order=52)
navigation.add_tab(
    "Groups", "group-decisions", section="Governance", rule=access.APPROVE_GROUPS, order=75
)


@navigation.panel("surveys/groups/panel.html", rule=access.APPROVE_GROUPS, order=71)
def groups_to_decide(request: StaffRequest) -> dict[str, Any]:
    standings = [group.standing for group in groups_of(request.study)]
    return {each.value: standings.count(each) for each in NamedGroup.Decision}
