"""What this package shows on a study's home page."""

from typing import Any

from studies import access
from studies.access import StaffRequest
from studies.accounts import staff
from studies.home import registry
from studies.mail import outbox
from studies.models import Mail, Role

registry.add_step(
    "Invite two editors, a researcher and governance staff",
    "staff",
    rule=access.MANAGE_STAFF,
    order=10,
    done=staff.is_complete,
)


@registry.panel("studies/staff_panel.html", rule=access.MANAGE_STAFF, order=90)
def staffing(request: StaffRequest) -> dict[str, Any]:
    held = list(request.study.memberships.values_list("role", flat=True))
    return {"counts": {role.label: held.count(role) for role in Role}}


@registry.panel("studies/audit_panel.html", rule=access.READ_AUDIT_TRAIL, order=91)
def latest_activity(request: StaffRequest) -> dict[str, Any]:
    failed = request.study.mail.filter(status=Mail.Status.FAILED)
    return {
        "failed_mail": failed.count() if outbox.MIND_MAIL.admits(request.roles) else 0,
        "lacks_email": Role.GOVERNANCE in request.roles and not request.user.email,
        "entries": request.study.audit_trail.order_by("-pk")[:5],
        "insiders": staff.see_faces_and_rows(request.study),
    }
