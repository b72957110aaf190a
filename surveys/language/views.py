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
from surveys.language import phrases, public_phrases, voice
from surveys.language.forms import PhrasesForm
from surveys.language.phrases import KEYED, Line, Part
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
    if code not in study.languages:
        raise Http404
    listed = phrases.public_lines if part in (Part.NAMES, Part.PUBLIC) else phrases.lines
    parts = listed(study, code)
    if part not in parts:
        raise Http404
    lines = parts[Part(part)]
    areas = _areas(lines) if part == Part.PUBLIC else {}
    area = request.GET.get("area", "site")
    if areas:
        if area not in areas:
            raise Http404
        lines = [line for line in lines if public_phrases.area_of(line.key) == area]
    page = Paginator(lines, LINES_A_PAGE).get_page(request.GET.get("page"))
    form = PhrasesForm(request.POST or None, lines=page, language=LANGUAGES[code])
    if form.is_valid():
        with refusals_on(form):
            store = phrases.translate_pages if part in KEYED else phrases.translate
            count = store(study=study, language=code, words=form.words, by=request.user)
            messages.success(request, f"Saved {counted(count, 'change')}.")
            return redirect(request.get_full_path())
    context = {
        "language": LANGUAGES[code],
        "parts": list(parts),
        "part": Part(part),
        "page": page,
        "form": form,
        "retired": phrases.retired(study, code, Part(part)) if part in KEYED else [],
        "areas": areas,
        "area": area,
    }
    return render(request, "surveys/language/translate.html", context)


def _done(lines: list[Line]) -> tuple[int, int]:
    return sum(line.is_translated for line in lines), len(lines)


def _areas(lines: list[Line]) -> dict[str, tuple[str, int, int]]:
    """Return each area of the public site with its heading, and its lines done and in all."""
    return {
        area: (heading, *_done([line for line in lines if line.heading == heading]))
        for area, heading in public_phrases.areas().items()
    }


def _progress(study: Study, code: str) -> dict[str, Any]:
    items = {} if code == study.language else progress.counts(study, code)
    parts, public = phrases.lines(study, code), phrases.public_lines(study, code)
    return {
        "language": LANGUAGES[code],
        "parts": [(part, *_done(lines)) for part, lines in parts.items()],
        "public": [(part, *_done(lines)) for part, lines in public.items()],
        "public_reworded": sum(bool(line.earlier) for line in public.get(Part.PUBLIC, [])),
        "reworded": sum(bool(line.earlier) for line in parts[Part.PAGES]),
        "retired": len(phrases.retired(study, code)),
        "approved": items.get(progress.State.APPROVED, 0),
        "items": sum(items.values()),
    }
