"""Work out who is on a survey page, from the link, the browser's secret and the language."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import rotate_token
from django.shortcuts import redirect
from django.utils.translation import get_language_info

from studies import ratelimit
from studies.access import outside_studies
from studies.models import Study
from studies.site_address import site_of
from surveys import keys, sql
from surveys.language import choice, voice
from surveys.models import Link, Respondent, Survey, Wave
from surveys.respondent import admission, cookies, pages, seals, withdrawal
from surveys.respondent.cookies import Person
from surveys.respondent.errors import TurnedDown
from surveys.respondent.results import Results, results_of

_RESPONDENT = "surveys_respondent WHERE id = %s"
_LINK = """
surveys_link JOIN surveys_wave ON surveys_wave.id = surveys_link.wave_id
JOIN studies_study ON studies_study.id = surveys_wave.study_id
JOIN surveys_survey ON surveys_survey.study_id = studies_study.id WHERE surveys_link.slug = %s
"""
# These turn a person away; any other refusal leaves a way back.
_FAREWELLS = ("link_full", "quota_full")
# After these, a person has nothing left to answer.
_ENDINGS = ("not_open", "not_open_now", "study_over", *_FAREWELLS)
# The title of each refusal that is not about something left unsaved.
_TITLES = {
    "link_full": "link_full_title",
    "quota_full": "screened_out_title",
    "not_open": "not_open_title",
    "study_over": "study_over_title",
    "withdrawn": "withdrawn_title",
    "ticket_unknown": "ticket_unknown_title",
    "consent_changed": "consent_title",
    "start_again": "start_again_title",
    "recover_wait": "recover_wait_title",
}
# These show nothing of a person who has not joined, unless they repeat something typed.
_IMPERSONAL_PAGES = ("welcome", "consent", "message", "ticket")


@dataclass
class Visit:
    """Hold one request to a survey page, with the person who made it."""

    request: HttpRequest
    link: Link
    person: Person
    language: str
    is_returning: bool  # the browser sent this person's secret
    set_aside: list[Person]  # who had this phone before them
    is_leaving: bool = False  # the device is to forget them
    is_copy: bool = False  # the page is to be kept on the phone, for when it has no signal

    @cached_property
    def study(self) -> Study:
        return self.link.study

    @property
    def secret(self) -> str:
        return self.person.secret

    @cached_property
    def key(self) -> int:
        return admission.key_of(self.link, self.secret)

    @property
    def owner(self) -> str:
        """Return the mark that ties a page, a form or a waiting answer to this person."""
        return keys.owner_mark(self.secret) if self.is_returning else ""

    @property
    def cookie(self) -> str:
        return cookies.name_of(self.link)

    @property
    def public_key(self) -> str:
        return seals.public_key()

    @cached_property
    def found(self) -> Respondent | None:
        """Return the stored respondent whose secret the browser sent, if there is one."""
        if not self.is_returning:
            return None
        return next(iter(sql.instances((Respondent,), _RESPONDENT, self.key)), None)

    @property
    def respondent(self) -> Respondent:
        """Return the respondent, or turn down a stranger and a form shown to someone else."""
        if self.found is None or not self.is_own_form:
            raise TurnedDown("start_again")
        return self.found

    @property
    def is_own_form(self) -> bool:
        """Tell whether the posted form was shown to the person who has the browser now."""
        return self.request.POST.get("owner", self.owner) == self.owner

    @property
    def has_ticketed(self) -> bool:
        """Tell whether someone who is set aside can come back with their ticket."""
        return any(person.ticket for person in self.set_aside)

    @property
    def unticketed(self) -> Person | None:
        """Return whoever is set aside with no ticket to come back with, if the phone is free."""
        waiting = [person for person in self.set_aside if not person.ticket]
        return waiting[-1] if waiting and self.found is None else None

    @cached_property
    def voice(self) -> voice.Voice:
        return voice.voice_of(self.study, self.language)

    @cached_property
    def results(self) -> Results | None:
        return results_of(self.request, self.study, self.language)

    def languages(self) -> list[dict[str, Any]]:
        """Return the languages in which this survey can be taken."""
        return [get_language_info(code) for code in voice.offered(self.study)]

    @property
    def is_only_in_a_copy(self) -> bool:
        """Tell whether a restore took this person out, but kept a copy that they can delete."""
        if not self.is_returning or self.found or withdrawal.tombstone_of(self.study, self.key):
            return False
        return withdrawal.blocks_elsewhere(self.key) is not None

    def knows(self, person: Person) -> bool:
        """Tell whether the site has this person, or their withdrawal."""
        key = admission.key_of(self.link, person.secret)
        return (
            Respondent.objects.filter(pk=key).exists()
            or withdrawal.tombstone_of(self.study, key) is not None
            or withdrawal.blocks_elsewhere(key) is not None
        )

    def try_secret(self, person: Person) -> bool:
        """Tell whether a secret that nothing vouches for is known. Wrong guesses are slowed."""
        address = self.request.META["REMOTE_ADDR"]
        if ratelimit.must_wait(address):
            raise TurnedDown("recover_wait", 429)
        if not (is_known := self.knows(person)):
            ratelimit.record_failure(address)
        return is_known

    def pass_to(self, person: Person) -> None:
        """Give the browser to `person`. A phone that is not shared sets its last holder aside."""
        if self.is_returning and not self.link.is_shared and self.knows(self.person):
            self.set_aside.append(self.person)
        self.set_aside = [each for each in self.set_aside if each.secret != person.secret]
        self.become(person)

    def become(self, person: Person) -> None:
        """Take `person` to be the visitor, and forget what was worked out for the one before."""
        self.person, self.is_returning = person, True
        for name in ("key", "found"):
            vars(self).pop(name, None)

    def present(self, ticket: str) -> None:
        """Begin afresh with a new person, if a ticket is not that of whoever has the browser."""
        if ticket and not self.person.came_with(ticket):
            newcomer = Person()
            newcomer.ticket = keys.ticket_mark(secret=newcomer.secret, code=ticket)
            self.pass_to(newcomer)

    @contextmanager
    def forgetting_if_turned_away(self) -> Iterator[None]:
        """Keep the browser from missing a record that a full quota has just deleted."""
        respondent = self.respondent
        try:
            yield
        finally:
            if respondent.pk is None:
                self.person.progress = 0
                del self.found

    def code_note(self) -> str:
        """Return the note in which a person keeps their code, with a link that fills it in.

        The code follows a `#`, so that opening the link sends it to no server.
        """
        code = keys.spaced(self.secret)
        link = f"{site_of(self.request)}{self.link.get_absolute_url()}recover/#{code}"
        said = voice.fill(self.voice.say["save_code_note"], study=self.voice.of(self.study.name))
        return f"{said}\n{code}\n\n{link}"

    def show(self, page: str, status: int = 200, **context: Any) -> HttpResponse:
        """Reply with one of the respondent's pages."""
        return HttpResponse(self.render(page, **context), status=status)

    def render(self, page: str, **context: Any) -> str:
        """Return the HTML of one of the respondent's pages, or of a part of one."""
        context |= {"visit": self, "study": self.study, "say": self.voice.say}
        context["home"] = self.link.get_absolute_url()
        context["is_personal"] = not self.is_leaving and bool(
            page not in _IMPERSONAL_PAGES or self.found or context.get("typed")
        )
        context["idle"] = {"life": cookies.SHARED_LIFE, "warning": cookies.SHARED_WARNING}
        return pages.render(self.request, f"surveys/respondent/{page}.html", context)

    def tell(self, title: str, phrase: str, status: int = 200, **context: Any) -> HttpResponse:
        """Render a message page from the keys of two phrases."""
        say = self.voice.say
        context["is_last"] = phrase in _ENDINGS
        return self.show("message", status, title=say[title], message=say[phrase], **context)

    def onward(self) -> HttpResponse:
        """Redirect to the link, which shows whichever page comes next."""
        return HttpResponseRedirect(self.link.get_absolute_url())

    def remember(self, response: HttpResponse) -> None:
        """Bring the browser's cookies up to date."""
        if not self.is_returning and self.request.method == "POST":
            return  # the browser may hold a secret that it withheld from another site's form
        self.person.language = self.language
        cookies.write(self.request, response, self.link, None if self.is_leaving else self.person)
        cookies.write_set_aside(self.request, response, self.link, self.set_aside)


def respondent_page(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Give a view its `Visit`, show any refusal, and keep the browser's cookies up to date."""

    @outside_studies
    @wraps(view)
    def visited(request: HttpRequest, link: str, **arguments: Any) -> HttpResponse:
        visit, is_trusted = visit_of(request, link)
        if not is_trusted:
            return visit.tell("recover_wait_title", "recover_wait", 429, offers_return=True)
        if visit.link.is_shared and not visit.is_returning:
            # The browser's history can then send none of the last person's forms again.
            rotate_token(request)
        try:
            response = view(visit, **arguments)
        except TurnedDown as refusal:
            is_final = refusal.phrase in _FAREWELLS
            response = visit.tell(
                _TITLES.get(refusal.phrase, "refused_title"),
                refusal.phrase,
                refusal.status,
                offers_return=not is_final,
                offers_recovery=refusal.phrase == "start_again",
            )
        visit.remember(response)
        return response

    return visited


def posted_only(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Lead to the link when the address of a form is opened, as from the browser's history."""

    @wraps(view)
    def checked(request: HttpRequest, link: str, **arguments: Any) -> HttpResponse:
        if request.method != "POST":
            return redirect("join", link)
        return view(request, link, **arguments)

    return checked


def visit_of(request: HttpRequest, slug: str) -> tuple[Visit, bool]:
    """Return the visit, and False if its cookie could not be checked yet and must be left alone.

    A cookie that another site key signed may hold somebody's only copy of their secret. So it is
    not replaced, but counts as a guess at a recovery code.
    """
    link = link_named(slug)
    held, is_signed = cookies.read(request, link)
    language = choice.language_of(request, link, held.language if held else "")
    set_aside = cookies.read_set_aside(request, link)
    if held and is_signed:
        return Visit(request, link, held, language, True, set_aside), True
    visit = Visit(request, link, Person(), language, False, set_aside)
    if held:
        try:
            visit.try_secret(held)
        except TurnedDown:
            return visit, False
        visit.become(held)
    return visit, True


def link_named(slug: str) -> Link:
    """Load a link with its wave, study and survey in one query, or raise `Http404`."""
    found = sql.instances((Link, Wave, Study, Survey), _LINK, slug)
    if not found:
        raise Http404
    link, wave, study, survey = found
    link.wave, wave.study, study.survey = wave, study, survey
    return link
