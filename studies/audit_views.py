"""Read and export the audit trail."""

from django.http import FileResponse, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from studies import access
from studies.access import StaffRequest, staff_page
from studies.audit_filter import AuditFilter
from studies.pages import page_of, written_file


@staff_page(access.READ_AUDIT_TRAIL)
def trail(request: StaffRequest) -> HttpResponse:
    form = AuditFilter(request.GET, study=request.study)
    page = page_of(request, form.entries().order_by("-pk"))
    return render(request, "studies/audit_trail.html", {"form": form, "page": page})


@staff_page(access.READ_AUDIT_TRAIL)
@require_POST
def download(request: StaffRequest) -> FileResponse:
    from studies.audit_export import export

    name = f"{request.study.slug}-audit-trail.csv"
    return written_file(name, lambda to: export(study=request.study, path=to, by=request.user))
