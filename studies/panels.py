from typing import Any

from studies import access, closing, jobs, navigation, study_settings
from studies.access import StaffRequest
from studies.accounts import staff
from studies.mail import outbox
from studies.models import Mail, Role

navigation.add_tab("Home", "home", rule=access.SEE_STUDY, order=0)
navigation.add_tab("Jobs", "jobs", rule=jobs.SEE_JOBS, order=88)
navigation.add_tab("Mail", "mail", rule=outbox.MIND_MAIL, order=89, section="Jobs")
navigation.add_tab("Staff", "staff", rule=access.MANAGE_STAFF, order=90)
navigation.add_tab("Audit trail", "audit-trail", rule=access.READ_AUDIT_TRAIL, order=91)
navigation.add_tab(
    "Names and time zone", "names", rule=study_settings.RENAME, order=92, section="Staff"
)
navigation.add_tab("Closing the study", "closing", rule=closing.CLOSE, order=93, section="Staff")

navigation.add_step(
    "Invite two editors, a researcher and governance staff",
    "staff",
    rule=access.MANAGE_STAFF,
    order=10,
    done=staff.is_complete,
)


@navigation.panel("studies/staff_panel.html", rule=access.MANAGE_STAFF, order=90)
def staffing(request: StaffRequest) -> dict[str, Any]:
    held = list(request.study.memberships.values_list("role", flat=True))
    return {"counts": {role.label: held.count(role) for role in Role}}


@navigation.panel("studies/audit_panel.html", rule=access.READ_AUDIT_TRAIL, order=91)
def latest_activity(request: StaffRequest) -> dict[str, Any]:
    failed = request.study.mail.filter(status=Mail.Status.FAILED)
    return {
        "failed_mail": failed.count() if outbox.MIND_MAIL.admits(request.roles) else 0,
        "lacks_email": Role.GOVERNANCE in request.roles and not request.user.email,
        "entries": request.study.audit_trail.order_by("-pk")[:5],
        "insiders": staff.see_faces_and_rows(request.study),
    }
