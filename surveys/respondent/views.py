"""Serve the pages on a respondent's phone. Which one comes next follows from what is stored."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST

from studies.access import outside_studies
from studies.keys import KEY_BITS
from surveys import keys, sql
from surveys.assignment import next_block
from surveys.models import Block, Respondent, Wave
from surveys.respondent import admission, answers, cookies, questions, withdrawal
from surveys.respondent.cookies import Person
from surveys.respondent.errors import NotNow, TurnedDown, UnknownBlock
from surveys.respondent.visit import Visit, respondent_page, visit_of
from surveys.respondent.wallet import wallet_of

_LATEST_BLOCK = """
SELECT b.id, b.number, b.is_finished, w.id, w.state, w.approved_until,
       (SELECT MIN(a.language) FROM surveys_answer a WHERE a.block_id = b.id) FROM surveys_block b
JOIN surveys_wave w ON w.id = b.wave_id WHERE b.respondent_id = %s ORDER BY b.number DESC LIMIT 1
"""
_NO_BLOCK = (0, 0, True, 0, "", None, "")


@gzip_page
@respondent_page
def next_page(visit: Visit) -> HttpResponse:
    """Show whichever page this person has reached."""
    ticket = visit.request.GET.get("ticket", "")
    _present(visit, ticket)
    if ticket and any(person.came_with(ticket) for person in visit.set_aside):
        # They must type it, since the next person's Back button also leads to this address.
        return redirect("join-recover", visit.link.slug)
    return _next_page(visit, {})


def _next_page(visit: Visit, drafts: Mapping[int, str]) -> HttpResponse:
    respondent, link, study = visit.found, visit.link, visit.study
    if respondent is None:
        return _first_page(visit)
    (latest,) = sql.rows(_LATEST_BLOCK, respondent.pk) or [_NO_BLOCK]
    block_id, number, is_finished, wave_id, state, approved_until, language = latest
    # Progress only grows, so a browser that was further on has outlived a restore.
    progress = 2 * number + is_finished
    has_lost, visit.person.progress = visit.person.progress > progress, progress
    is_stopped = answers.refusal_of_answers(study.closed_on, approved_until, study.time_zone)
    # A later wave's link leads on to that wave, and leaves a closed wave's block behind.
    if not (is_finished or is_stopped) and (state != Wave.State.CLOSED or wave_id == link.wave_id):
        visit.language = language  # a block keeps the language in which it was handed out
        asked = questions.in_block(block_id, visit.voice)
        if drafts:
            asked = [
                replace(each, draft=drafts.get(n, "")) for n, each in enumerate(asked, start=1)
            ]
        return visit.show(
            "block",
            number=number,
            questions=asked,
            token=answers.token_of(block_id),
            whose=keys.masked(respondent.pk, salt=study.survey.salt, block_id=block_id),
            has_lost=has_lost,
        )
    if link.is_open and admission.must_agree_again(respondent):
        return _consent(visit, is_again=True, has_lost=has_lost)
    if link.is_open and respondent.demographics is None:
        asked_about = questions.demographics(study, visit.voice)
        # A shared device may forget them before they finish a block, and then only the code helps.
        code = keys.spaced(visit.secret) if link.is_shared else ""
        return visit.show("demographics", questions=asked_about, has_lost=has_lost, code=code)
    return _thanks(visit, respondent, is_unfinished=not is_finished, has_lost=has_lost)


@require_POST
@respondent_page
def consent(visit: Visit, version: int) -> HttpResponse:
    """Record consent once the screener is passed.

    Agreeing leads to the screener, which posts here again. Only then is anything stored.
    """
    shown, posted = get_object_or_404(visit.study.consents, version=version), visit.request.POST
    # A shared device may have waited on the consent page for longer than its cookie lasts.
    visit.is_returning |= visit.link.is_shared
    if not visit.is_returning:
        raise TurnedDown("start_again")
    _present(visit, posted.get("ticket", ""))
    screener = [] if visit.found else list(map(visit.voice.of, visit.study.survey.screener))
    replies = [posted.get(f"s{number}") for number in range(1, len(screener) + 1)]
    if "no" in replies:
        visit.is_leaving = True
        return visit.tell("screened_out_title", "screened_out")
    if any(reply != "yes" for reply in replies):
        return visit.show(
            "screener",
            questions=zip(screener, replies, strict=True),
            is_incomplete="screened" in posted,
            ticket=posted.get("ticket", ""),
        )
    admission.join(
        link=visit.link, secret=visit.secret, consent=shown, code=posted.get("ticket", "")
    )
    return visit.onward()


@require_POST
@respondent_page
def demographics(visit: Visit) -> HttpResponse:
    """Store the demographics that were posted, and go on to the first block."""
    answers.require_whole(visit.request.POST)
    given = {}
    for question in questions.demographics(visit.study, visit.voice):
        if label := visit.request.POST.get(f"d-{question.name}"):
            if label not in question.levels:
                raise TurnedDown("not_asked", 400)
            given[question.name] = label
    respondent = visit.respondent
    try:
        admission.describe(
            respondent=respondent, link=visit.link, demographics=given, language=visit.language
        )
    finally:
        if respondent.pk is None:  # a full quota turned them away, and nothing of them is kept
            visit.person.progress = 0
    return visit.onward()


@require_POST
@respondent_page
def another_block(visit: Visit) -> HttpResponse:
    # Where a new consent text is due, it is the next page.
    with suppress(admission.NotReady):
        admission.take_block(respondent=visit.respondent, link=visit.link, language=visit.language)
    return visit.onward()


@outside_studies
@csrf_exempt  # the block's token authorises this, and no cookie does
@require_POST
def save(request: HttpRequest, link: str) -> HttpResponse:
    """Store posted answers, and reply to the script with a header or to a form with a page."""
    form = request.POST
    try:
        key = _store(request, link, answers.read(form), finish="finish" in form)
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
        position: "".join(said.pop(position).written)
        for position, question in enumerate(questions.in_block(block_id, visit.voice), start=1)
        if question.is_typed and position in said
    }
    key = _store(request, visit.link.slug, said, finish=False)
    is_in_hand = Block.objects.filter(pk=block_id, is_finished=False).exists()
    if drafts and is_in_hand and key == visit.key and not visit.is_leaving:
        return _next_page(visit, drafts)
    return visit.onward()


def _store(
    request: HttpRequest, link: str, said: Mapping[int, answers.Said], *, finish: bool
) -> int:
    """Save a form's answers and return their respondent's key, or say truly why not."""
    form = request.POST
    try:
        return answers.save(
            block_id=answers.block_of(form.get("block", "")), said=said, finish=finish
        )
    except UnknownBlock as unknown:
        (visit, _), block_id = visit_of(request, link), unknown.block_id
        # The site's key has changed, but the browser's secret shows that the block is theirs.
        if Block.objects.filter(pk=block_id, respondent=visit.key).exists():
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


def _present(visit: Visit, ticket: str) -> None:
    """Begin afresh with a new person, if a ticket is not that of whoever has the browser."""
    if ticket and not visit.person.came_with(ticket):
        newcomer = Person()
        newcomer.ticket = keys.ticket_mark(secret=newcomer.secret, code=ticket)
        visit.pass_to(newcomer)


def _first_page(visit: Visit) -> HttpResponse:
    link = visit.link
    if visit.is_returning and (tombstone := withdrawal.tombstone_of(visit.study, visit.key)):
        wallet = wallet_of(visit, tombstone.finished_blocks)
        return visit.show("withdrawn", wallet=wallet, code=keys.spaced(visit.secret))
    if visit.study.is_forgetting:
        return visit.tell("not_open_title", "study_over", offers_recovery=True)
    has_lost = visit.person.progress > 0
    if not link.is_open or admission.is_full(link):
        phrase = "link_full" if link.is_open else "not_open_now" if has_lost else "not_open"
        return visit.tell("not_open_title", phrase, offers_recovery=True, has_lost=has_lost)
    ticket = visit.request.GET.get("ticket", "")
    if link.needs_ticket and not admission.ticket_of(link, ticket):
        return visit.show("ticket", 404 if ticket else 200, typed=ticket, has_lost=has_lost)
    return _consent(visit, ticket=keys.as_typed(ticket), has_lost=has_lost)


def _consent(visit: Visit, **context: object) -> HttpResponse:
    latest = visit.study.consents.latest()
    text = latest.translations.get(visit.language, latest.text)
    return visit.show("consent", 200, version=latest.version, text=text, **context)


def _thanks(
    visit: Visit, respondent: Respondent, *, is_unfinished: bool, has_lost: bool
) -> HttpResponse:
    def has_more(language: str) -> bool:
        return not next_block.pool_of(respondent, visit.link, language).is_empty()

    statement = "SELECT COUNT(*) FROM surveys_block WHERE respondent_id = %s AND is_finished"
    ((finished,),) = sql.rows(statement, respondent.pk)
    if not visit.link.is_open:
        ending = "not_open_now" if is_unfinished or has_lost else "not_open"
    elif has_more(visit.language):
        ending = ""
    else:
        ending = "no_more_in_language" if has_more(visit.study.language) else "no_more"
    return visit.show(
        "thanks",
        finished=finished,
        is_unfinished=is_unfinished,
        has_lost=has_lost,
        wallet=wallet_of(visit, finished),
        ending=visit.voice.say.get(ending),
        code=keys.spaced(visit.secret),
    )
