from typing import Any

from governance import access, notices
from governance.applications import votes
from governance.covenant.models import Policy
from governance.register import misuse
from studies import navigation
from studies.access import StaffRequest

navigation.add_tab("Requests", "applications", rule=access.OVERSEE, order=70, section="Governance")


@navigation.panel("governance/applications/panel.html", rule=access.GOVERN, order=70)
def waiting(request: StaffRequest) -> dict[str, Any]:
    """Count what waits for one of the governance staff, for the study's home page."""
    study, user = request.study, request.user
    awaiting = list(votes.awaiting(study, user).values_list("pk", flat=True))
    standing = study.grants.filter(revoked_at=None)
    return {
        "awaiting": awaiting,
        "misuse": misuse.visible(study, user).filter(is_closed=False).count(),
        "overdue": standing.filter(report_due_on__lt=request.study.today()).count(),
        "quorum": Policy.of(study).quorum,
        "voters": notices.governors(study).count(),
    }
