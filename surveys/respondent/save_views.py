"""Receive the answers that a phone sends, from its script or as a plain form."""

from collections.abc import Mapping

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from studies.access import outside_studies
from studies.keys import KEY_BITS
from surveys import keys
from surveys.models import Block, Spare
from surveys.respondent import answers, cookies, questions, seals, withdrawal
from surveys.respondent.errors import NotNow, TooManyTicks, TurnedDown, UnknownBlock
from surveys.respondent.views import reached_page
from surveys.respondent.visit import Visit, respondent_page, visit_of


@outside_studies
@csrf_exempt  # the block's token authorises this, and no cookie does
@require_POST
def save(request: HttpRequest, link: str) -> HttpResponse:
    """Store posted answers, and reply to the script with a header or to a form with a page."""
    form = request.POST
    try:
        answers.require_whole(form)
        opened = QueryDict(seals.unseal(form["sealed"])) if "sealed" in form else form
        key = _store(request, link, opened, answers.read(opened), finish="finish" in opened)
    except TooManyTicks:
        return _ask_again(request, link)
    except TurnedDown as refusal:
        refuse = _refuse_script if "quietly" in form else _refuse_form
        return refuse(request, link, refusal=refusal)
    # The header tells this from whatever a proxy or a hotspot may reply.
    saved = HttpResponse(status=204, headers={"Civiq-Saved": "1"})
    is_quiet = "quietly" in form
    response = saved if is_quiet else redirect("join", link)
    if is_quiet and not cookies.has_shared(request):
        return response
    visit, _ = visit_of(request, link)
    if visit.key == key:
        visit.remember(response)
    elif visit.link.is_shared and not is_quiet:
        return visit.tell(
            "thanks_title", "saved_but_forgotten", offers_recovery=True, offers_return=True
        )
    return response


@csrf_exempt  # the block's token authorises this, and no cookie does
@require_POST
@respondent_page
def keep(visit: Visit) -> HttpResponse:
    """Store a plain form's answers so far, when a shared device asks whether anyone is there.

    Typed words are stored only with a finished block, so they just go back into the form.
    """
    request = visit.request
    visit.is_leaving = "leave" in request.GET
    said = answers.read(request.POST)
    block_id = answers.block_of(request.POST.get("block", ""))
    drafts = {
        position: said.pop(position).written
        for position, question in enumerate(questions.in_block(block_id, visit.voice), start=1)
        if question.is_typed and position in said
    }
    key = _store(request, visit.link.slug, request.POST, said, finish=False)
    is_in_hand = Block.objects.filter(pk=block_id, is_finished=False).exists()
    if drafts and is_in_hand and key == visit.key and not visit.is_leaving:
        return reached_page(visit, drafts)
    return visit.onward()


@respondent_page
def _ask_again(visit: Visit) -> HttpResponse:
    """Store a plain form that has too many ticks, and show it again to have some taken off."""
    said = answers.read(visit.request.POST)
    if _store(visit.request, visit.link.slug, visit.request.POST, said, finish=False) != visit.key:
        return visit.onward()
    return reached_page(visit, {position: each.written for position, each in said.items()})


def _store(
    request: HttpRequest,
    link: str,
    form: QueryDict,
    said: Mapping[int, answers.Said],
    *,
    finish: bool,
) -> int:
    """Save a form's answers and return their respondent's key, or say truly why not."""
    try:
        return answers.save(
            block_id=answers.block_of(form.get("block", "")), said=said, finish=finish
        )
    except UnknownBlock as unknown:
        (visit, _), block_id = visit_of(request, link), unknown.block_id
        # The site's key has changed, but the browser's secret shows that the block is theirs.
        own = {"pk": block_id, "respondent": visit.key}
        if Block.objects.filter(**own).exists() or Spare.objects.filter(**own).exists():
            return answers.save(block_id=block_id, said=said, finish=finish)
        key, whose = visit.key, form.get("whose", "")
        if whose.isdecimal() and len(whose) < 20 and int(whose).bit_length() <= KEY_BITS:
            key = keys.masked(int(whose), salt=visit.study.survey.salt, block_id=block_id)
        if withdrawal.tombstone_of(visit.study, key):
            raise TurnedDown("withdrawn") from None
        if visit.study.closed_on:
            raise TurnedDown("study_over") from None
        raise


def _refuse_script(request: HttpRequest, link: str, refusal: TurnedDown) -> HttpResponse:
    """Say why, in a header that no proxy sends. It sets no cookie: the sender may have left."""
    reason = visit_of(request, link)[0].voice.say[refusal.phrase]
    response = HttpResponse(reason, "text/plain; charset=utf-8", refusal.status)
    if refusal.phrase != "cut_off":  # which the phone just sends again
        response["Civiq-Held" if isinstance(refusal, NotNow) else "Civiq-Refused"] = refusal.phrase
    return response


@respondent_page
def _refuse_form(visit: Visit, refusal: TurnedDown) -> HttpResponse:
    if not isinstance(refusal, NotNow):
        raise refusal
    typed = [(name, value) for name, values in visit.request.POST.lists() for value in values]
    return visit.tell(
        "refused_title", refusal.phrase, refusal.status, offers_return=True, typed=typed
    )


@outside_studies
@csrf_exempt
def signal(request: HttpRequest, link: str) -> HttpResponse:
    """Tell a phone that it has a signal, before it sends a form that it could lose."""
    return HttpResponse(status=204)
