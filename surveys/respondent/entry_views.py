"""Serve the way in: a ticket, the welcome, consent and the screener."""

from urllib.parse import urlencode

from django.http import Http404, HttpResponse, HttpResponseRedirect
from django.views.decorators.gzip import gzip_page

from surveys import keys
from surveys.respondent import admission, consents, own_data_views, withdrawal
from surveys.respondent.errors import TurnedDown
from surveys.respondent.visit import Visit, respondent_page
from surveys.respondent.wallet import wallet_of
from surveys.respondent.welcome import welcome_of


def first_page(visit: Visit) -> HttpResponse:
    """Show the welcome to someone who has not joined, or else what stands in their way."""
    if obstacle := _obstacle(visit):
        return obstacle
    return visit.show(
        "welcome",
        welcome=welcome_of(visit.study, visit.voice),
        version=consents.latest(visit.study).version,
        ticket=_ticket_in_address(visit),
        has_lost=visit.person.progress > 0,
    )


def show_consent(visit: Visit, **context: object) -> HttpResponse:
    """Show the latest consent text, led by its key points if it has any in this language."""
    latest = consents.latest(visit.study)
    points, text = latest.in_language(visit.language)
    return visit.show("consent", 200, version=latest.version, points=points, text=text, **context)


@gzip_page
@respondent_page
def consent(visit: Visit, version: int) -> HttpResponse:
    """Show the consent text, then the screener, and record consent once that is passed.

    Agreeing leads to the screener, which posts here again. Only then is anything stored.
    """
    shown, posted = consents.numbered(visit.study, version), visit.request.POST
    if shown is None:
        raise Http404
    if visit.request.method != "POST":
        return _consent_or_screener(visit, version)
    # A shared device may have waited on the consent page for longer than its cookie lasts.
    visit.is_returning |= visit.link.is_shared
    if not visit.is_returning:
        raise TurnedDown("start_again")
    ticket = posted.get("ticket", "")
    visit.present(ticket)
    count = 0 if visit.found else len(visit.study.survey.screener)
    replies = [posted.get(f"s{number}") for number in range(1, count + 1)]
    if "no" in replies:
        visit.is_leaving = True
        return _to(f"{visit.link.get_absolute_url()}not-for-you/", language=visit.language)
    if all(reply == "yes" for reply in replies):
        admission.join(link=visit.link, secret=visit.secret, consent=shown, code=ticket)
        return visit.onward()
    if "screened" in posted:
        return _screener(visit, ticket, is_incomplete=True)
    # The mark keeps an address that was passed on from taking anyone past the consent text.
    mark = keys.consent_mark(secret=visit.secret, version=version)
    return _to(visit.request.path, agreed=mark, ticket=keys.as_typed(ticket))


@respondent_page
def screened_out(visit: Visit) -> HttpResponse:
    visit.is_leaving = not visit.is_returning  # so that they are given no new cookie
    return visit.tell("screened_out_title", "screened_out", offers_return=True)


@respondent_page
def ticket(visit: Visit) -> HttpResponse:
    """Take a typed invitation code. It is posted, since people type their secret here too."""
    home, typed = visit.link.get_absolute_url(), visit.request.POST.get("ticket", "")
    if visit.request.method != "POST":
        return visit.show("welcome_back") if _lacks_ticket(visit) else visit.onward()
    if len(keys.secret_in(typed)) == keys.SECRET_LENGTH:
        return own_data_views.come_back(visit, typed)
    is_theirs = any(each.came_with(typed) for each in (visit.person, *visit.set_aside))
    if not (is_theirs or admission.ticket_of(visit.link, typed)):
        return visit.show("ticket", 404, typed=typed)
    if not is_theirs:
        visit.present(typed)
    return _to(home, ticket=keys.as_typed(typed))


def may_bring_back(visit: Visit, ticket: str) -> bool:
    """Tell whether a ticket could be that of this browser's respondent, from an earlier wave."""
    return _lacks_ticket(visit) and admission.ticket_of(visit.link, ticket) is not None


def _lacks_ticket(visit: Visit) -> bool:
    link, found = visit.link, visit.found
    return bool(found and link.needs_ticket and link.is_open and admission.is_new_to(found, link))


def _consent_or_screener(visit: Visit, version: int) -> HttpResponse:
    ticket = _ticket_in_address(visit)
    if visit.found or _obstacle(visit):
        return _to(visit.link.get_absolute_url(), ticket=ticket)
    if visit.request.GET.get("agreed") == keys.consent_mark(secret=visit.secret, version=version):
        return _screener(visit, ticket)
    return show_consent(visit, ticket=ticket)


def _screener(visit: Visit, ticket: str, *, is_incomplete: bool = False) -> HttpResponse:
    asked = [
        (visit.voice.of(text), visit.request.POST.get(f"s{number}"))
        for number, text in enumerate(visit.study.survey.screener, start=1)
    ]
    return visit.show("screener", questions=asked, is_incomplete=is_incomplete, ticket=ticket)


def _obstacle(visit: Visit) -> HttpResponse | None:
    """Return the page that says why this person cannot join now, if they cannot."""
    link = visit.link
    if visit.is_returning and (tombstone := withdrawal.tombstone_of(visit.study, visit.key)):
        wallet = wallet_of(visit, tombstone.finished_blocks)
        return visit.show("withdrawn", wallet=wallet, code=keys.spaced(visit.secret))
    if visit.study.is_forgetting:
        return visit.tell("study_over_title", "study_over", offers_recovery=True)
    has_lost = visit.person.progress > 0
    if not link.is_open:
        phrase = "not_open_now" if has_lost else "not_open"
        return visit.tell("not_open_title", phrase, offers_recovery=True, has_lost=has_lost)
    if admission.is_full(link):
        return visit.tell("link_full_title", "link_full", offers_recovery=True, has_lost=has_lost)
    ticket = visit.request.GET.get("ticket", "")
    if link.needs_ticket and not admission.ticket_of(link, ticket):
        return visit.show("ticket", 404 if ticket else 200, typed=ticket, has_lost=has_lost)
    return None


def _ticket_in_address(visit: Visit) -> str:
    return keys.as_typed(visit.request.GET.get("ticket", ""))


def _to(path: str, **query: str) -> HttpResponse:
    given = urlencode({name: value for name, value in query.items() if value})
    return HttpResponseRedirect(f"{path}?{given}" if given else path)
