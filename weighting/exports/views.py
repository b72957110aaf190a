"""Serve the researcher's page of exports."""

from django.http import FileResponse, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studies.access import StaffRequest, staff_page
from studies.models import Job
from studies.pages import page_of, refusals_as_messages, refusals_on
from surveys import access
from weighting.exports import storage
from weighting.exports.forms import ExportForm
from weighting.exports.models import KEPT_FOR, Export
from weighting.exports.tasks import build_export, start_export


@staff_page(access.EXPORT)
def exports(request: StaffRequest) -> HttpResponse:
    study = request.study
    form = ExportForm(request.POST or None, study=study)
    if form.is_valid():
        with refusals_on(form):
            return redirect(start_export(study=study, choice=form.choice(), by=request.user))
    built = study.exports.exclude(state=Export.State.BUILDING).order_by("-pk")
    context = {
        "form": form,
        "page": page_of(request, built.select_related("job__started_by")),
        "under_way": study.jobs.filter(kind=build_export.name, status__in=Job.ACTIVE).first(),
        "days": KEPT_FOR.days,
    }
    return render(request, "weighting/exports/exports.html", context)


@staff_page(access.EXPORT)
def download(request: StaffRequest, export_id: int) -> HttpResponseBase:
    export = get_object_or_404(request.study.exports, pk=export_id)
    with refusals_as_messages(request):
        file = storage.download(export=export, by=request.user)
        headers = {"Cache-Control": "no-store"}
        return FileResponse(file, as_attachment=True, filename=export.file_name, headers=headers)
    return redirect("exports", request.study.slug)


@staff_page(access.EXPORT)
@require_POST
def delete(request: StaffRequest, export_id: int) -> HttpResponse:
    storage.delete(export=get_object_or_404(request.study.exports, pk=export_id), by=request.user)
    return redirect("exports", request.study.slug)
