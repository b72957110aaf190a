"""Serve the pages on a respondent's phone. Which one comes next follows from what is stored."""

from collections.abc import Mapping
from contextlib import suppress

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST

from surveys import keys, sql
from surveys.models import Wave
from surveys.respondent import admission, answers, questions, withdrawal
from surveys.respondent.block_page import show_block
from surveys.respondent.cookies import Person
from surveys.respondent.errors import TurnedDown
from surveys.respondent.round_end import show_round_end
from surveys.respondent.visit import Visit, respondent_page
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
    return reached_page(visit, {})


def reached_page(visit: Visit, drafts: Mapping[int, tuple[str, ...]]) -> HttpResponse:
    """Return the page that follows from what is stored of this person."""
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
        return show_block(
            visit,
            block_id=block_id,
            number=number,
            language=language,
            drafts=drafts,
            has_lost=has_lost,
        )
    if link.is_open and admission.must_agree_again(respondent):
        return _consent(visit, is_again=True, has_lost=has_lost)
    if link.is_open and respondent.demographics is None:
        asked_about = questions.demographics(study, visit.voice)
        # A shared device may forget them before they finish a block, and then only the code helps.
        code = keys.spaced(visit.secret) if link.is_shared else ""
        return visit.show("demographics", questions=asked_about, has_lost=has_lost, code=code)
    return show_round_end(visit, respondent, is_unfinished=not is_finished, has_lost=has_lost)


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
        admission.take_block(
            respondent=visit.respondent,
            link=visit.link,
            language=visit.language,
            kind=visit.request.POST.get("kind", ""),
        )
    return visit.onward()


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
