"""Read and export the audit trail."""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.http import FileResponse, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from studies import access
from studies.access import StaffRequest, staff_page
from studies.audit_filter import AuditFilter
from studies.pages import page_of


@staff_page(access.READ_AUDIT_TRAIL)
def trail(request: StaffRequest) -> HttpResponse:
    form = AuditFilter(request.GET, study=request.study)
    page = page_of(request, form.entries().select_related("actor").order_by("-pk"))
    return render(request, "studies/audit_trail.html", {"form": form, "page": page})


@staff_page(access.READ_AUDIT_TRAIL)
@require_POST
def download(request: StaffRequest) -> FileResponse:
    from studies.audit_export import export

    with TemporaryDirectory(dir=settings.CIVIQ_HOME, prefix="export-") as scratch:
        path = Path(scratch) / f"{request.study.slug}-audit-trail.csv"
        export(study=request.study, path=path, by=request.user)
        return FileResponse(BytesIO(path.read_bytes()), as_attachment=True, filename=path.name)
