"""What this package shows on a study's home page."""

from typing import Any

from governance import access, notices
from governance.applications import votes
from governance.covenant.models import Policy
from governance.register import misuse
from governance.releases import visibility
from governance.releases.models import Release
from studies.access import StaffRequest
from studies.home import registry


@registry.panel("governance/applications/panel.html", rule=access.GOVERN, order=70)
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


registry.add_step(
    "Publish a covenant: the terms for the data",
    "covenant",
    rule=access.OVERSEE,
    order=60,
    done=lambda study: study.covenants.exists(),
    who="Governance",
)


registry.add_step(
    "Publish a release",
    "releases",
    rule=access.SEE_RELEASES,
    order=61,
    done=lambda study: visibility.issued(study).exists(),
    who="A researcher proposes it, and governance decides",
)


@registry.panel("governance/releases/panel.html", rule=access.SEE_RELEASES, order=31)
def latest_release(request: StaffRequest) -> dict[str, Any]:
    standing = request.study.releases.exclude(status=Release.Status.DECLINED)
    return {"release": standing.order_by("version").last()}
