"""Serve the respondent's pages under a staff address. Each post only leads to the next page."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import get_language_info
from django.views.decorators.csrf import csrf_exempt

from items import access as item_access
from items.models import Item
from studies.access import StaffRequest, staff_page
from surveys import keys
from surveys.access import PREVIEW, RECORD_ETHICS
from surveys.kinds import FIELDED
from surveys.language import voice
from surveys.models import Consent
from surveys.respondent import pages
from surveys.respondent.demographics import Strata
from surveys.respondent.welcome import welcome_of
from surveys.setup import preview
from surveys.setup.preview import PreviewVisit

NO_CODE = keys.spaced("X" * keys.SECRET_LENGTH)


def preview_page(view: Callable[..., HttpResponse]) -> Any:
    """Give a view its `PreviewVisit`, in a language that the study offers."""

    @staff_page(PREVIEW)
    @wraps(view)
    def visited(request: StaffRequest, language: str, **arguments: Any) -> HttpResponse:
        chosen = request.GET.get("language", language)
        if chosen not in voice.offered(request.study):
            raise Http404
        if chosen != language:
            return redirect("preview", request.study.slug, chosen)
        return view(request, PreviewVisit(request.study, language), **arguments)

    return visited


@staff_page(PREVIEW)
def start(request: StaffRequest) -> HttpResponse:
    """Say what the preview is, and offer the places at which it can begin."""
    study = request.study
    context = {
        "languages": [get_language_info(code) for code in voice.offered(study)],
        "has_consent": Consent.published(study).exists(),
        "has_items": study.items.filter(status=Item.Status.APPROVED, kind__in=FIELDED).exists(),
        "may_read_items": item_access.READ.admits(request.roles),
    }
    return render(request, "surveys/setup/preview.html", context)


@staff_page(item_access.READ)
def item(request: StaffRequest, language: str, item_id: int) -> HttpResponse:
    """Ask one item, approved or not, and go back to its page once it is answered."""
    shown = get_object_or_404(request.study.items, pk=item_id)
    if language not in voice.offered(request.study):
        raise Http404
    if request.method == "POST":
        return redirect(shown)
    visit = PreviewVisit(request.study, language)
    asked = preview.alone(visit, shown)
    return _show(request, visit, "block", number=1, questions=asked, token="preview", item=shown)


@preview_page
def welcome(request: StaffRequest, visit: PreviewVisit) -> HttpResponse:
    if not (latest := Consent.published(visit.study).last()):
        if not RECORD_ETHICS.admits(request.roles):
            return redirect("preview-start", visit.study.slug)
        messages.info(request, "Nobody can start without a consent text. Write that first.")
        return redirect("consent", visit.study.slug)
    said = welcome_of(visit.study, visit.voice)
    return _show(request, visit, "welcome", welcome=said, version=latest.version)


@preview_page
def consent(request: StaffRequest, visit: PreviewVisit, version: int) -> HttpResponse:
    if request.method != "POST":
        shown = get_object_or_404(Consent.published(visit.study), version=version)
        points, text = shown.in_language(visit.language)
        return _show(request, visit, "consent", version=version, points=points, text=text)
    asked, say = list(map(visit.voice.of, visit.study.survey.screener)), visit.voice.say
    replies = [request.POST.get(f"s{number}") for number in range(1, len(asked) + 1)]
    if "no" in replies:
        return _tell(request, visit, say["screened_out_title"], say["screened_out"])
    if all(reply == "yes" for reply in replies):
        return redirect(f"{_home(visit)}about-you/")
    steps = list(zip(asked, replies, strict=True))
    return _show(
        request, visit, "screener", questions=steps, is_incomplete="screened" in request.POST
    )


@preview_page
def demographics(request: StaffRequest, visit: PreviewVisit) -> HttpResponse:
    if request.method == "POST":
        return redirect(f"{_home(visit)}blocks/")
    visit.found, strata, is_further = True, Strata.of(visit.study), "further" in request.GET
    asked = strata.questions(strata.later if is_further else strata.first, visit.voice)
    return _show(request, visit, "demographics", questions=asked, is_further=is_further)


@preview_page
def block(request: StaffRequest, visit: PreviewVisit) -> HttpResponse:
    if request.method == "POST" and "kind" not in request.POST and Strata.of(visit.study).later:
        return redirect(f"{_home(visit)}about-you/?further")
    visit.found, say = True, visit.voice.say
    if asked := preview.block(visit, request.POST.get("kind", "")):
        return _show(request, visit, "block", number=1, questions=asked, token="preview")
    ending = "no_more" if visit.language == visit.study.language else "no_more_in_language"
    return _show(
        request, visit, "thanks", ending=say[ending], code=NO_CODE, offers=preview.offers(visit)
    )


@preview_page
def fixed(request: StaffRequest, visit: PreviewVisit, page: str) -> HttpResponse:
    """Show a page that depends on nothing that was chosen."""
    visit.found = page in ("thanks", "own_data")
    fault = visit.voice.say["recover_unknown"] if "code" in request.POST else ""
    offers = preview.offers(visit) if page == "thanks" else []
    return _show(request, visit, page, finished=1, code=NO_CODE, fault=fault, offers=offers)


@preview_page
def withdraw(request: StaffRequest, visit: PreviewVisit) -> HttpResponse:
    return _show(request, visit, "withdrawn" if request.method == "POST" else "withdraw")


@preview_page
def leave(request: StaffRequest, visit: PreviewVisit) -> HttpResponse:
    return redirect(_home(visit))


@csrf_exempt  # the page's script asks here whether it has a signal, and nothing changes
@staff_page(PREVIEW)
def signal(request: StaffRequest, language: str) -> HttpResponse:
    """Tell the preview's script that it has a signal."""
    return HttpResponse(status=204)


def _home(visit: PreviewVisit) -> str:
    return reverse("preview", args=[visit.study.slug, visit.language])


def _show(request: StaffRequest, visit: PreviewVisit, page: str, **context: Any) -> HttpResponse:
    context |= {"visit": visit, "say": visit.voice.say, "home": _home(visit), "is_preview": True}
    context["study"] = visit.study
    return HttpResponse(pages.render(request, f"surveys/respondent/{page}.html", context))


def _tell(request: StaffRequest, visit: PreviewVisit, title: str, message: str) -> HttpResponse:
    return _show(request, visit, "message", title=title, message=message, offers_return=True)
