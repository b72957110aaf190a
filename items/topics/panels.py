from typing import Any

from items import access
from items.topics import coverage
from studies import navigation
from studies.access import StaffRequest

navigation.add_tab("Topics", "topics", section="Sources", rule=access.READ, order=31)
navigation.add_tab("Coverage", "topic-coverage", section="Sources", rule=access.READ, order=32)
navigation.add_tab(
    "Suggestions", "topic-suggestions", section="Sources", rule=access.CURATE, order=33
)


@navigation.panel("items/topics/panel.html", rule=access.CURATE, order=45)
def topics(request: StaffRequest) -> dict[str, Any]:
    gaps = coverage.gaps(request.study)
    return {
        "has_topics": request.study.topics.exists(),
        "gaps": [(gap, count) for gap in gaps if (count := gap.rows.count())],
    }
