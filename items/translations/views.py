"""Serve a study's languages, each one's items, and its table for outside translators."""

from pathlib import Path

from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from items import access
from items.translations import languages, progress
from items.translations.forms import ImportForm
from items.translations.progress import State
from studies.access import StaffRequest, staff_page
from studies.pages import page_of, refusals_as_messages, refusals_on, written_file


def language_or_404(request: StaffRequest, code: str) -> languages.Language:
    if code not in request.study.other_languages:
        raise Http404
    return languages.LANGUAGES[code]


@staff_page(access.READ)
def overview(request: StaffRequest) -> HttpResponse:
    study = request.study
    counts = [(each, progress.counts(study, each.code)) for each in languages.of(study)]
    context = {
        "languages": [(each, count, sum(count.values())) for each, count in counts],
        "addable": languages.addable(study) if languages.CHOOSE.admits(request.roles) else [],
        "may_write": access.WRITE.admits(request.roles),
        "may_approve": access.REVIEW.admits(request.roles),
    }
    return render(request, "items/translations/overview.html", context)


@staff_page(languages.CHOOSE)
@require_POST
def offer(request: StaffRequest) -> HttpResponse:
    """Add a language to the study, or take one away."""
    code, is_offered = request.POST.get("code", ""), "remove" not in request.POST
    with refusals_as_messages(request):
        languages.offer(study=request.study, code=code, is_offered=is_offered, by=request.user)
        name = languages.LANGUAGES[code].name
        removed = f"Removed {name}. Its translations are kept, and return if you add it again."
        messages.success(request, f"Added {name}." if is_offered else removed)
    return redirect("translations", request.study.slug)


@staff_page(access.READ)
def listing(request: StaffRequest, code: str) -> HttpResponse:
    return _listing(request, language_or_404(request, code), ImportForm())


@staff_page(access.WRITE)
def import_table(request: StaffRequest, code: str) -> HttpResponse:
    language = language_or_404(request, code)
    # pandas stays out of the web process until someone exchanges a table.
    from items.translations.exchange import import_translations

    form = ImportForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        upload = form.cleaned_data["file"]
        path = Path(upload.temporary_file_path())
        with refusals_on(form):
            imported = import_translations(
                study=request.study, language=code, path=path, name=upload.name, by=request.user
            )
            messages.success(request, str(imported))
            return redirect("translations-in", request.study.slug, code)
    return _listing(request, language, form)


@staff_page(access.EXPORT)
@require_POST
def export_table(request: StaffRequest, code: str) -> FileResponse:
    language_or_404(request, code)
    from items.translations.exchange import export_translations

    suffix = "csv" if "csv" in request.POST else "xlsx"
    return written_file(
        f"{request.study.slug}-{code}.{suffix}",
        lambda to: export_translations(
            study=request.study, language=code, path=to, by=request.user
        ),
    )


def _listing(request: StaffRequest, language: languages.Language, form: ImportForm) -> HttpResponse:
    items = progress.items_in(request.study, language.code).select_related("current_revision")
    state = request.GET.get("state")
    if state in State.values:
        items = items.filter(state=state)
    context = {
        "language": language,
        "state": state if state in State.values else "",
        "counts": progress.counts(request.study, language.code).items(),
        "page": page_of(request, items),
        "form": form,
        "may_import": access.WRITE.admits(request.roles),
        "may_export": access.EXPORT.admits(request.roles),
    }
    return render(request, "items/translations/listing.html", context)
