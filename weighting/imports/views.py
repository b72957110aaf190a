"""Show a study's imports, each with its statement, and let staff correct or remove them."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from studies.access import StaffRequest, staff_page
from studies.pages import page_of, refusals_on
from weighting import access
from weighting.imports import preview_page, services, tasks, uploads
from weighting.imports.forms import SourceForm, UploadForm, WithdrawalForm
from weighting.imports.models import Import
from weighting.inputs.preview import Preview


@staff_page(access.IMPORT)
def imports(request: StaffRequest) -> HttpResponse:
    study = request.study
    form = UploadForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusals_on(form):
            upload = uploads.receive(study=study, files=form.tables, by=request.user)
            return redirect(tasks.read(upload=upload, by=request.user))
    context = {
        "form": form,
        "page": page_of(request, study.answer_imports.defer("reading").order_by("-pk")),
        "waiting": uploads.waiting(study),
        "hours": uploads.KEPT_HOURS,
    }
    return render(request, "weighting/imports/imports.html", context)


@staff_page(access.IMPORT)
def detail(request: StaffRequest, pk: int) -> HttpResponse:
    """Show an import. Its forms correct its source and dates, and withdraw one of its people."""
    made, sent = _import(request, pk), request.POST
    said = {name: getattr(made, name) for name in SourceForm.base_fields}
    source = SourceForm(sent if "source" in sent else None, initial=said)
    withdrawal = WithdrawalForm(sent if "person_id" in sent else None)
    if source.is_valid():
        with refusals_on(source):
            services.correct(made=made, **source.cleaned_data, by=request.user)
            messages.success(request, "Saved. The next data card will say so.")
            return redirect(made)
    if withdrawal.is_valid():
        with refusals_on(withdrawal):
            person_id = withdrawal.cleaned_data["person_id"]
            services.withdraw_person(made=made, person_id=person_id, by=request.user)
            messages.success(request, "That person is withdrawn, and their answers are deleted.")
            return redirect(made)
    context: dict[str, object] = {"made": made, "source": source, "withdrawal": withdrawal}
    if made.state == Import.State.STORED:
        context["withdrawn"] = (
            made.people - made.study.respondents.filter(link=made.link_id).count()
        )
    if made.reading:
        context |= preview_page.context_of(Preview.restored(made.reading["preview"]))
    return render(request, "weighting/imports/import.html", context)


@staff_page(access.IMPORT)
@require_POST
def go_on(request: StaffRequest, pk: int) -> HttpResponse:
    return redirect(tasks.go_on(made=_import(request, pk), by=request.user))


@staff_page(access.IMPORT)
def remove(request: StaffRequest, pk: int) -> HttpResponse:
    made = _import(request, pk)
    if "confirm" in request.POST:
        services.condemn(made=made, by=request.user)
        return redirect(tasks.go_on(made=made, by=request.user))
    if made.state == Import.State.REMOVED:
        return redirect(made)
    return render(request, "weighting/imports/remove.html", {"made": made})


def _import(request: StaffRequest, pk: int) -> Import:
    found = request.study.answer_imports.select_related("link", "job", "made_by")
    return get_object_or_404(found, pk=pk)
