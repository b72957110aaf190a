from items import access
from studies import navigation

navigation.add_tab("Topics", "topics", section="Sources", rule=access.READ, order=31)
navigation.add_tab("Coverage", "topic-coverage", section="Sources", rule=access.READ, order=32)
navigation.add_tab(
    "Suggestions", "topic-suggestions", section="Sources", rule=access.CURATE, order=33
)
