"""Show how far each language has come, and the form to translate one part of it."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from items.translations import progress
from items.translations.languages import CHOOSE, LANGUAGES
from studies.access import StaffRequest, staff_page
from studies.models import Study
from studies.pages import refusals_on
from surveys import access
from surveys.language import phrases, voice
from surveys.language.forms import PhrasesForm
from surveys.language.phrases import Part
from tabular.plurals import counted

# Each line posts up to three fields, and Django takes a thousand.
LINES_A_PAGE = 300


@staff_page(access.TRANSLATE)
def overview(request: StaffRequest) -> HttpResponse:
    study = request.study
    context = {
        "languages": [_progress(study, code) for code in study.languages],
        "offered": voice.offered(study),
        "may_choose": CHOOSE.admits(request.roles),
        "may_record": access.RECORD_ETHICS.admits(request.roles),
    }
    return render(request, "surveys/language/overview.html", context)


@staff_page(access.TRANSLATE)
def translate(request: StaffRequest, code: str, part: str) -> HttpResponse:
    study = request.study
    parts = phrases.lines(study, code) if code in study.languages else {}
    if part not in parts:
        raise Http404
    page = Paginator(parts[Part(part)], LINES_A_PAGE).get_page(request.GET.get("page"))
    form = PhrasesForm(request.POST or None, lines=page, language=LANGUAGES[code])
    if form.is_valid():
        with refusals_on(form):
            store = phrases.translate_pages if part == Part.PAGES else phrases.translate
            count = store(study=study, language=code, words=form.words, by=request.user)
            messages.success(request, f"Saved {counted(count, 'change')}.")
            return redirect(request.get_full_path())
    context = {
        "language": LANGUAGES[code],
        "parts": list(parts),
        "part": Part(part),
        "page": page,
        "form": form,
        "retired": phrases.retired(study, code) if part == Part.PAGES else [],
    }
    return render(request, "surveys/language/translate.html", context)


def _progress(study: Study, code: str) -> dict[str, Any]:
    items = {} if code == study.language else progress.counts(study, code)
    parts = phrases.lines(study, code)
    return {
        "language": LANGUAGES[code],
        "parts": [
            (part, sum(line.is_translated for line in lines), len(lines))
            for part, lines in parts.items()
        ],
        "reworded": sum(bool(line.earlier) for line in parts[Part.PAGES]),
        "retired": len(phrases.retired(study, code)),
        "approved": items.get(progress.State.APPROVED, 0),
        "items": sum(items.values()),
    }
