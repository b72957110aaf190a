from items import access
from studies import navigation
from studies.models import Role

navigation.add_tab(
    "Topics", "topics", section="Sources", rule=access.READ, order=10, hidden_from=[Role.GOVERNANCE]
)
navigation.add_tab(
    "Coverage",
    "topic-coverage",
    section="Sources",
    rule=access.READ,
    order=16,
    hidden_from=[Role.GOVERNANCE],
)
navigation.add_tab(
    "Suggested topics", "topic-suggestions", section="Sources", rule=access.CURATE, order=15
)
