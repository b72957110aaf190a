"""Give a phone what it needs to go on with no signal: a service worker, and a pack of pages.

None of these writes the respondent's cookie. They are fetched in the background, and a late reply
would bring back someone who has left.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from hashlib import sha256

from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest, JsonResponse
from django.templatetags.static import static
from django.views.decorators.cache import cache_control
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST, require_safe

from studies.access import outside_studies
from surveys import sql
from surveys.assignment import spares
from surveys.language.voice import Voice
from surveys.models import Respondent
from surveys.respondent import admission, answers, pages, questions, seals
from surveys.respondent.block_page import block_html
from surveys.respondent.errors import TurnedDown
from surveys.respondent.visit import Visit, visit_of
from surveys.respondent.wallet import Wallet, finished_by, wallet_html, wallet_of

# A browser asks for the service worker again with every page, unless it may keep it.
WORKER_SECONDS = 3600

Round = dict[str, str]

_IN_HAND = """
SELECT b.id, b.number, a.language, a.translation_id, a.status, a.turn
FROM surveys_block b JOIN surveys_answer a ON a.block_id = b.id
WHERE b.respondent_id = %s AND NOT b.is_finished AND b.id IN ({}) ORDER BY b.id, a.position
"""
_BLOCKS = "SELECT COUNT(*) FROM surveys_block WHERE respondent_id = %s"


@outside_studies
@require_safe
@cache_control(max_age=WORKER_SECONDS)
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

    The form names the round in hand as `now`, any spares that the phone threw away as `unused`,
    and the marks of the rounds that it has as `kept`.
    """
    visit, _ = visit_of(request, link)
    respondent, form = visit.found, request.POST
    if respondent is None or form.get("owner") != visit.owner:
        return HttpResponse(status=409, headers={"Civiq-Refused": "start_again"})
    if unused := _ids(form.getlist("unused")):
        spares.give_back(respondent=respondent, ids=unused)
    visit.is_copy = True
    rounds, wallet = _Rounds(visit, form.getlist("kept")), wallet_of(visit, finished_by(visit))
    contents = {
        "now": rounds.in_hand(_ids(form.getlist("now"))),
        "spares": rounds.spares(respondent),
        "coins": visit.render("coin_count", coins=None if wallet is None else wallet.earned),
        "pages": _other_pages(visit, wallet),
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


class _Rounds:
    """Make the rounds of one pack. A round whose page the phone has already goes without it.

    A round's mark is a digest of all that its page shows. The count of coins is no part of that:
    the service worker puts it in, since it changes with every round.
    """

    def __init__(self, visit: Visit, kept: list[str]) -> None:
        self.visit, self.kept = visit, kept
        request, empty = visit.request, block_html(visit, 0, 0, [])
        # A form's token is masked anew in each reply, but holds for as long as its cookie does.
        empty = empty.replace(pages.csrf_field(request), request.META["CSRF_COOKIE"])
        self._common = sha256(
            "\n".join([pages.edition(), empty, *visit.voice.say.values()]).encode()
        )

    def in_hand(self, ids: set[int]) -> Round | None:
        """Return the round with one of these ids, if it is the visitor's and is unfinished."""
        visit = self.visit
        found = sql.rows(_IN_HAND.format(sql.marks(ids)), visit.key, *ids)
        if not found:
            return None
        block_id, number, language = found[0][:3]
        if language != visit.language:
            # A block keeps its own language, which must not become that of the other pages.
            return _Rounds(replace(visit, language=language), self.kept).in_hand({block_id})
        state = [(row[3], row[4] != "pending", row[5]) for row in found if row[0] == block_id]
        return self._round(block_id, number, state, partial(questions.in_block, block_id))

    def spares(self, respondent: Respondent) -> list[Round]:
        """Return the rounds to open with no signal, after dealing any that are lacking."""
        visit = self.visit
        try:
            admission.require_ready(respondent, visit.link)
        except TurnedDown:
            return []
        dealt = spares.top_up(respondent=respondent, link=visit.link, language=visit.language)
        ((blocks,),) = sql.rows(_BLOCKS, respondent.pk)
        return [
            self._round(
                spare.pk,
                number,
                [(translation, False, 0) for _, _, _, translation, *_ in spare.questions],
                partial(questions.in_spare, spare),
            )
            for number, spare in enumerate(dealt, start=blocks + 1)
        ]

    def _round(
        self,
        block_id: int,
        number: int,
        state: list[tuple[int | None, bool, int]],
        asked: Callable[[Voice], list[questions.Question]],
    ) -> Round:
        """Return a round, whose questions `asked` reads only if its page must be sent.

        `state` has all that can change in a question: its translation, whether it is saved, and
        its turn.
        """
        token, digest = answers.token_of(block_id), self._common.copy()
        digest.update(repr((token, number, state)).encode())
        found = {"token": token, "mark": digest.hexdigest()[:24]}
        if found["mark"] not in self.kept:
            found["html"] = block_html(self.visit, block_id, number, asked(self.visit.voice))
        return found


def _other_pages(visit: Visit, wallet: Wallet | None) -> dict[str, str]:
    """Return pages by their address. On a shared device, none holds a code."""
    home = visit.link.get_absolute_url()
    found = {home: visit.render("round_end_offline", wallet=wallet)}
    if visit.link.is_shared:
        found[f"{home}your-data/"] = visit.render("leave_offline")
    elif wallet is not None:
        found[f"{home}wallet/"] = wallet_html(visit, wallet)
    return found
