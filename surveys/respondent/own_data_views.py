"""Let a respondent find their record again, and withdraw it.

These pages work whether or not the survey is open.
"""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from surveys import keys
from surveys.respondent import withdrawal
from surveys.respondent.cookies import Person
from surveys.respondent.errors import TurnedDown
from surveys.respondent.visit import Visit, posted_only, respondent_page
from surveys.respondent.wallet import wallet_of


@respondent_page
def own_data(visit: Visit) -> HttpResponse:
    """Show a respondent their recovery code and the way to withdraw."""
    if visit.found is not None or visit.is_only_in_a_copy:
        code, has_lost = keys.spaced(visit.secret), visit.found is None
        return visit.show("own_data", code=code, wallet=_wallet(visit), has_lost=has_lost)
    if visit.is_returning and visit.knows(visit.person):
        return visit.onward()
    return visit.show("recover")


@respondent_page
def recover(visit: Visit) -> HttpResponse:
    """Take a recovery code, and give the browser to the person whom it names."""
    if visit.request.method != "POST":
        return visit.show("recover")
    return come_back(visit, visit.request.POST.get("code", ""))


def come_back(visit: Visit, typed: str) -> HttpResponse:
    """Give the browser to the person whom a posted code names, or say why not."""
    try:
        _take_up(
            visit, visit.unticketed if "earlier" in visit.request.POST else _named(visit, typed)
        )
    except TurnedDown as refusal:
        fault = visit.voice.say[refusal.phrase]
        return visit.show("recover", refusal.status, typed=typed, fault=fault)
    if visit.is_only_in_a_copy:
        return redirect("join-own-data", visit.link.slug)
    return visit.onward()


@csrf_exempt  # until it is known that there is someone to withdraw
@respondent_page
def withdraw(visit: Visit) -> HttpResponse:
    """Ask, and withdraw whoever confirmed. If the browser does not know who, ask for the code."""
    if visit.request.method != "POST":
        if visit.is_returning and withdrawal.tombstone_of(visit.study, visit.key):
            return visit.onward()
        return _ask_to_withdraw(visit)
    if not (visit.is_returning or "code" in visit.request.POST):
        # It may have lost all its cookies, and Django's own refusal would not say what to do.
        return _not_withdrawn(visit, 409)
    return _withdraw(visit.request, visit)


@csrf_protect
def _withdraw(_: HttpRequest, visit: Visit) -> HttpResponse:
    posted = visit.request.POST
    if "confirm" not in posted:
        return _ask_to_withdraw(visit, 400)
    if "code" in posted:
        try:
            _take_up(visit, _named(visit, posted["code"]))
        except TurnedDown as refusal:
            fault = visit.voice.say[refusal.phrase]
            return _not_withdrawn(visit, refusal.status, typed=posted["code"], fault=fault)
    elif not (visit.is_own_form and visit.knows(visit.person)):
        return _not_withdrawn(visit, 409)
    withdrawal.withdraw(study=visit.study, key=visit.key)
    return visit.onward()


@posted_only
@respondent_page
def leave(visit: Visit) -> HttpResponse:
    """Make the device forget whoever is using it."""
    visit.is_leaving = visit.is_own_form
    return visit.onward()


def _named(visit: Visit, typed: str) -> Person:
    """Return whom a code names. Someone set aside on this phone may give their ticket."""
    secret = keys.secret_in(typed)
    for person in (*reversed(visit.set_aside), visit.person):
        if person.secret == secret or person.came_with(typed):
            return person
    return Person(secret)


def _take_up(visit: Visit, person: Person | None) -> None:
    if person is None or not visit.try_secret(person):
        raise TurnedDown("recover_unknown", 404)
    visit.pass_to(person)


def _ask_to_withdraw(visit: Visit, status: int = 200) -> HttpResponse:
    is_known = visit.found is not None or visit.is_only_in_a_copy
    return visit.show("withdraw", status, needs_code=not is_known, wallet=_wallet(visit))


def _not_withdrawn(visit: Visit, status: int, **context: str) -> HttpResponse:
    return visit.show("withdraw", status, needs_code=True, has_failed=True, **context)


def _wallet(visit: Visit) -> object:
    found = visit.found
    return found and wallet_of(visit, found.blocks.filter(is_finished=True).count())
