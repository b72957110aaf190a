from typing import Any

from studies import access, closing, frame, jobs, naming, outbox, staff, steps
from studies.access import StaffRequest
from studies.models import Mail, Role

frame.add_tab("Home", "home", rule=access.SEE_STUDY, order=0)
frame.add_tab("Jobs", "jobs", rule=jobs.SEE_JOBS, order=88)
frame.add_tab("Mail", "mail", rule=outbox.MIND_MAIL, order=89, section="Jobs")
frame.add_tab("Staff", "staff", rule=access.MANAGE_STAFF, order=90)
frame.add_tab("Audit trail", "audit-trail", rule=access.READ_AUDIT_TRAIL, order=91)
frame.add_tab("Names and time zone", "names", rule=naming.RENAME, order=92, section="Staff")
frame.add_tab("Closing the study", "closing", rule=closing.CLOSE, order=93, section="Staff")

steps.add(
    "Invite two editors, a researcher and governance staff",
    "staff",
    rule=access.MANAGE_STAFF,
    order=10,
    done=staff.is_complete,
)


@frame.panel("studies/staff_panel.html", rule=access.MANAGE_STAFF, order=90)
def staffing(request: StaffRequest) -> dict[str, Any]:
    held = list(request.study.memberships.values_list("role", flat=True))
    return {"counts": {role.label: held.count(role) for role in Role}}


@frame.panel("studies/audit_panel.html", rule=access.READ_AUDIT_TRAIL, order=91)
def latest_activity(request: StaffRequest) -> dict[str, Any]:
    failed = request.study.mail.filter(status=Mail.Status.FAILED)
    return {
        "failed_mail": failed.count() if outbox.MIND_MAIL.admits(request.roles) else 0,
        "lacks_email": Role.GOVERNANCE in request.roles and not request.user.email,
        "entries": request.study.audit_trail.order_by("-pk")[:5],
        "insiders": staff.see_faces_and_rows(request.study),
    }
