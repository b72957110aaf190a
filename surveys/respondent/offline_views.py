"""Give a phone what it needs to go on with no signal: a service worker, and a pack of pages.

None of these writes the respondent's cookie. They are fetched in the background, and a late reply
would bring back someone who has left.
"""

import json
from contextlib import suppress
from dataclasses import replace

from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, JsonResponse
from django.templatetags.static import static
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST, require_safe

from studies.access import outside_studies
from surveys.assignment import spares
from surveys.models import Respondent, Spare
from surveys.respondent import admission, answers, questions, seals
from surveys.respondent.block_page import show_block
from surveys.respondent.errors import TurnedDown
from surveys.respondent.visit import Visit, visit_of
from surveys.respondent.wallet import finished_by, wallet_of, wallet_page


@outside_studies
@require_safe
def worker(request: HttpRequest) -> HttpResponse:
    """Serve the service worker from an address that stays the same and covers every link."""
    return HttpResponse(f"importScripts({json.dumps(static('worker.js'))});\n", "text/javascript")


@outside_studies
@require_safe
def no_signal(request: HttpRequest, link: str) -> HttpResponse:
    """Serve the page that stands in for any other. It names no person and no study."""
    response = visit_of(request, link)[0].show("no_signal")
    response["Civiq-Page"] = "1"
    return response


@outside_studies
@gzip_page
@csrf_exempt  # the owner's mark is in the form, and only their own pages hold it
@require_POST
def pack(request: HttpRequest, link: str) -> HttpResponse:
    """Return the round in hand, the spare rounds and the pages between them, as JSON.

    The form names the round in hand as `now`, and any spares that the phone threw away as `unused`.
    """
    visit, _ = visit_of(request, link)
    respondent, form = visit.found, request.POST
    if respondent is None or form.get("owner") != visit.owner:
        return HttpResponse(status=409, headers={"Civiq-Refused": "start_again"})
    if unused := _ids(form.getlist("unused")):
        spares.give_back(respondent=respondent, ids=unused)
    visit.is_copy = True
    contents = {
        "now": _in_hand(visit, respondent, _ids(form.getlist("now"))),
        "spares": _spare_rounds(visit, respondent),
        "pages": _other_pages(visit),
    }
    return JsonResponse(contents, headers={"Civiq-Pack": "1"})


@outside_studies
@csrf_exempt  # it changes nothing, and no other site can read the reply
@require_POST
def draft_key(request: HttpRequest, link: str) -> HttpResponse:
    """Give someone who has come back the key to the words that a shared device sealed for them."""
    visit, _ = visit_of(request, link)
    if visit.found:
        with suppress(ValueError):
            key = seals.draft_key(request.POST.get("point", ""), owner=visit.owner)
            return HttpResponse(key, "text/plain", headers={"Civiq-Key": "1"})
    return HttpResponseBadRequest()


def _ids(tokens: list[str]) -> set[int]:
    found = set()
    for token in tokens:
        with suppress(TurnedDown):
            found.add(answers.block_of(token))
    return found


def _in_hand(visit: Visit, respondent: Respondent, ids: set[int]) -> dict[str, str] | None:
    unfinished = respondent.blocks.filter(pk__in=ids, is_finished=False)
    found = unfinished.values_list("pk", "number", "answers__language").first()
    return found and _round(visit, *found)


def _spare_rounds(visit: Visit, respondent: Respondent) -> list[dict[str, str]]:
    try:
        admission.require_ready(respondent, visit.link)
    except TurnedDown:
        return []
    dealt = spares.top_up(respondent=respondent, link=visit.link, language=visit.language)
    return [
        _round(visit, spare.pk, number, spare.language, spare)
        for number, spare in enumerate(dealt, start=respondent.blocks.count() + 1)
    ]


def _round(
    visit: Visit, block_id: int, number: int, language: str, spare: Spare | None = None
) -> dict[str, str]:
    asked = questions.in_spare(spare, visit.voice) if spare else None
    # A block keeps its own language, which must not become that of the other pages.
    own = visit if language == visit.language else replace(visit)
    page = show_block(own, block_id=block_id, number=number, language=language, asked=asked)
    return {"token": answers.token_of(block_id), "html": page.text}


def _other_pages(visit: Visit) -> dict[str, str]:
    """Return pages by their address. On a shared device, none holds a code."""
    home, wallet = visit.link.get_absolute_url(), wallet_of(visit, finished_by(visit))
    pages = {home: visit.show("round_end_offline", wallet=wallet)}
    if visit.link.is_shared:
        pages[f"{home}your-data/"] = visit.show("leave_offline")
    elif wallet is not None:
        pages[f"{home}wallet/"] = wallet_page(visit, wallet)
    return {address: page.text for address, page in pages.items()}
