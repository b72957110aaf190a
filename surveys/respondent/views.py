"""Serve the pages on a respondent's phone. Which one comes next follows from what is stored."""

from collections.abc import Mapping
from contextlib import suppress

from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.gzip import gzip_page

from surveys import keys, sql
from surveys.models import Respondent, Wave
from surveys.respondent import admission, answers, entry_views
from surveys.respondent.block_page import show_block
from surveys.respondent.demographics import Strata
from surveys.respondent.errors import TurnedDown
from surveys.respondent.round_end import show_round_end
from surveys.respondent.visit import Visit, posted_only, respondent_page
from surveys.respondent.wallet import finished_by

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
    if ticket and entry_views.may_bring_back(visit, ticket):
        return visit.show("welcome_back", ticket=keys.as_typed(ticket))
    visit.present(ticket)
    if ticket and any(person.came_with(ticket) for person in visit.set_aside):
        # They must type it, since the next person's Back button also leads to this address.
        return redirect("join-recover", visit.link.slug)
    return reached_page(visit, {})


def reached_page(visit: Visit, drafts: Mapping[int, tuple[str, ...]]) -> HttpResponse:
    """Return the page that follows from what is stored of this person."""
    respondent, link, study = visit.found, visit.link, visit.study
    if respondent is None:
        return entry_views.first_page(visit)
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
        return entry_views.show_consent(visit, is_again=True, has_lost=has_lost)
    if link.is_open and respondent.demographics is None:
        if link.needs_ticket and admission.is_new_to(respondent, link):
            return visit.show("welcome_back")
        strata = Strata.of(study)
        return visit.show(
            "demographics",
            questions=strata.questions(strata.first, visit.voice),
            later=strata.later,
            has_lost=has_lost,
            # A shared device may forget them before they finish a block. Then only the code helps.
            code=keys.spaced(visit.secret) if link.is_shared else "",
        )
    return show_round_end(visit, respondent, is_unfinished=not is_finished, has_lost=has_lost)


@gzip_page
@respondent_page
def demographics(visit: Visit) -> HttpResponse:
    """Store posted demographics and go on to a block, or ask those that waited for the first."""
    posted, strata = visit.request.POST, Strata.of(visit.study)
    if visit.request.method != "POST":
        if visit.found is None or not _is_due_more_strata(visit.found, visit):
            return visit.onward()
        asked = strata.questions(visit.found.unasked or (), visit.voice)
        return visit.show("demographics", questions=asked, is_further=True)
    answers.require_whole(posted)
    given, respondent = strata.read(posted), visit.respondent
    with suppress(admission.NotReady), visit.forgetting_if_turned_away():
        if "further" in posted:
            admission.require_ready(respondent, visit.link)
            admission.describe_further(respondent=respondent, demographics=given)
            _take_block(visit)
        else:
            admission.describe(
                respondent=respondent,
                link=visit.link,
                demographics=given,
                language=visit.language,
                later=strata.may_wait(posted.getlist("later")),
                secret=visit.secret,
            )
    return visit.onward()


@posted_only
@respondent_page
def another_block(visit: Visit) -> HttpResponse:
    """Hand out the next block, after any strata that waited, or the ticket of a new wave."""
    respondent, link, code = visit.respondent, visit.link, visit.request.POST.get("ticket", "")
    # Someone who chose an essay or a story gets it at once, and the strata wait for the next block.
    if "kind" not in visit.request.POST and _is_due_more_strata(respondent, visit):
        return redirect("join-demographics", link.slug)
    try:
        # Where a new consent text is due, it is the next page.
        with suppress(admission.NotReady), visit.forgetting_if_turned_away():
            _take_block(visit, code)
            if code:
                visit.person.ticket = keys.ticket_mark(secret=visit.secret, code=code)
    except TurnedDown as refusal:
        if refusal.phrase != "ticket_unknown":
            raise
        if not code:
            return redirect("join-ticket", link.slug)
        return visit.show("welcome_back", 404, typed=code)
    return visit.onward()


def _take_block(visit: Visit, code: str = "") -> None:
    admission.take_block(
        respondent=visit.respondent,
        link=visit.link,
        language=visit.language,
        kind=visit.request.POST.get("kind", ""),
        secret=visit.secret,
        code=code,
    )


def _is_due_more_strata(respondent: Respondent, visit: Visit) -> bool:
    if not (respondent.unasked and finished_by(visit)):
        return False
    try:
        admission.require_ready(respondent, visit.link)
    except TurnedDown:
        return False
    return True
