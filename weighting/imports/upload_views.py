"""Show an upload's preview, from which it is read again, confirmed or discarded."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from studies.access import StaffRequest, staff_page
from studies.errors import Refused
from studies.pages import refusals_on
from weighting import access
from weighting.imports import preview_page, services, tasks, uploads
from weighting.imports.forms import StatementForm
from weighting.imports.models import Import
from weighting.imports.plans import Plan
from weighting.imports.reading_form import ReadingForm
from weighting.imports.uploads import Upload
from weighting.inputs.preview import Preview

NOT_READ = Plan(Preview(problems=["The files have not been read yet. Choose Read again."]))


@staff_page(access.IMPORT)
def preview(request: StaffRequest, key: str) -> HttpResponse:
    upload = _kept(request, key)
    return _page(request, upload) if upload else _gone(request)


@staff_page(access.IMPORT)
@require_POST
def adjust(request: StaffRequest, key: str) -> HttpResponse:
    if not (upload := _kept(request, key)):
        return _gone(request)
    shown = (upload.plan or NOT_READ).preview
    form = ReadingForm(upload, shown, request.POST, request.FILES)
    if form.is_valid():
        with refusals_on(form):
            uploads.adjust(
                upload=upload,
                layout=form.layout,
                files=form.tables,
                without=form.cleaned_data["without_labels"],
                by=request.user,
            )
            return redirect(tasks.read(upload=upload, by=request.user))
    return _page(request, upload, reading=form)


@staff_page(access.IMPORT)
@require_POST
def confirm(request: StaffRequest, key: str) -> HttpResponse:
    study, form, seen = request.study, StatementForm(request.POST), request.POST.get("seen", "")
    # Sent again, it finds the import that it made, although the upload is gone.
    if seen.isalnum() and (made := Import.twin(study, "", seen)):
        return redirect(made)
    if not (upload := _kept(request, key)):
        return _gone(request)
    if form.is_valid():
        with refusals_on(form):
            plan = upload.plan or NOT_READ
            if (plan.fingerprint, plan.design_key) != (seen, request.POST.get("design", "")):
                raise Refused("The files were read again meanwhile. Check this preview first.")
            made = services.confirm(
                study=study,
                plan=plan,
                folder=upload.folder,
                statement=form.statement,
                by=request.user,
            )
            uploads.delete(upload.folder)
            return redirect(tasks.go_on(made=made, by=request.user))
    return _page(request, upload, statement=form)


@staff_page(access.IMPORT)
@require_POST
def discard(request: StaffRequest, key: str) -> HttpResponse:
    uploads.discard(upload=Upload(request.study, key[:32]), by=request.user)
    messages.success(request, "Deleted the files. Nothing was stored.")
    return redirect("answer-imports", request.study.slug)


def _kept(request: StaffRequest, key: str) -> Upload | None:
    upload = Upload(request.study, key)
    return upload if upload in uploads.waiting(request.study) else None


def _gone(request: StaffRequest) -> HttpResponse:
    messages.error(request, uploads.GONE)
    return redirect("answer-imports", request.study.slug)


def _page(
    request: StaffRequest,
    upload: Upload,
    reading: ReadingForm | None = None,
    statement: StatementForm | None = None,
) -> HttpResponse:
    plan = upload.plan or NOT_READ
    context = {
        "upload": upload,
        "plan": plan,
        "reading": reading or ReadingForm(upload, plan.preview),
        "statement": statement or StatementForm(),
        "hours": uploads.KEPT_HOURS,
        **preview_page.context_of(plan.preview),
    }
    return render(request, "weighting/imports/preview.html", context)
