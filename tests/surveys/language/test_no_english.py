"""A respondent in Spanish meets no English, on any page of the demo's survey.

A word counts as Spanish only if one of the demo's or the built-in Spanish texts has it.
"""

import random
import re
from pathlib import Path
from urllib.parse import urljoin

import pytest
from django.conf import settings
from django.core.exceptions import BadRequest, PermissionDenied
from django.db import OperationalError
from django.test import Client
from lxml import html

from civiq import presets
from civiq.demo import accounts, fieldwork, instruments, workshop
from civiq.presets.apply import create_study
from items.translations.models import Translation
from surveys.language import phrases, voice
from surveys.models import Block, Link
from surveys.pace.simulated_time import let_pass
from surveys.respondent import visit

HOME = "/join/demo/"
ROUNDS_TO_THE_CAP = 10
# The names of the languages, on the switch between them.
NAMES = "English Español"
SAME_IN_BOTH = {"No", "Neutral"}
SPOKEN = "//@aria-label | //@alt | //@title | //@placeholder | //input[@type='submit']/@value"


@pytest.fixture
def demo(db):
    study = create_study(slug="demo", preset=presets.load("black-us-adults"), is_demo=True)
    staff = accounts.hire(study)
    for add in (
        *(workshop.add_bank, workshop.add_review_cases, workshop.offer_spanish),
        *(workshop.add_translations, instruments.add, instruments.add_translations),
        *(fieldwork.add_waves, fieldwork.add_spanish, fieldwork.add_coins),
    ):
        add(study, staff)
    return study


def words_in(*texts):
    return set(re.findall(r"[^\W\d_]{2,}", " ".join(texts).lower()))


def spanish_of(study):
    points, consent = study.consents.latest().in_language("es")
    items = [word for each in Translation.objects.all() for word in (each.text, *each.options)]
    phrases = [voice.PLACEHOLDER.sub("", text) for text in voice.built_in("es").values()]
    own = study.phrases.values_list("text", flat=True)
    return words_in(NAMES, consent, *points, *items, *phrases, *own)


def wording_of(text):
    """What a page shows or speaks, or holds for its scripts to show, without the codes."""
    page = html.fromstring(text)
    for_scripts = page.xpath("//@*[starts-with(name(), 'data-')][contains(., ' ')]")
    shown = " ".join([*page.xpath("//text()"), *page.xpath(SPOKEN), *for_scripts])
    return re.sub(r"\b[0-9A-Z]{2,}(?:[- ][0-9A-Z]{1,})+\b|\{\w+\}|https?://\S+", " ", shown)


class Reader(Client):
    """A Spanish phone without JavaScript, which fails on any word that is not Spanish."""

    def __init__(self, spanish, **options):
        super().__init__(headers={"Accept-Language": "es-US,es;q=0.9,en;q=0.8"}, **options)
        self.spanish, self.rng = spanish, random.Random(1)

    def read(self, response):
        self.page, self.at = html.fromstring(response.text), response.request["PATH_INFO"]
        assert self.page.get("lang") == "es", self.at
        assert not words_in(wording_of(response.text)) - self.spanish, self.at
        return response

    def open(self, address):
        return self.read(self.get(address, follow=True))

    def fill(self, form):
        """Send a form with Yes, or else any choice, for each of its questions."""
        sent = {}
        for hidden in form.xpath(".//input[@type='hidden']"):
            sent.setdefault(hidden.name, []).append(hidden.value or "")
        for name in dict.fromkeys(form.xpath(".//input[@type='radio']/@name")):
            values = form.xpath(".//input[@name=$name]/@value", name=name)
            sent[name] = "yes" if "yes" in values else self.rng.choice(values[:2])
        for button in form.xpath("(.//button[not(@type='button')])[last()][@name]"):
            sent[button.get("name")] = button.get("value", "")
        let_pass()
        send = self.post if form.method == "POST" else self.get
        return self.read(send(urljoin(self.at, form.action), sent, follow=True))

    def go_on(self):
        """Take the page's main way on: the next round, or else its first form or button."""
        if forms := self.page.xpath("//form[@id='next-round']") or self.page.xpath("//main//form"):
            return self.fill(forms[0])
        return self.open(self.page.xpath("//main//a[contains(@class, 'button')]/@href")[0])

    def look_at_the_pack(self):
        """Read the pages that the phone would keep for when it has no signal."""
        pack = self.post(f"{HOME}pack/", {"owner": self.page.body.get("data-owner")}).json()
        assert pack["spares"]
        for text in (*pack["pages"].values(), *(spare["html"] for spare in pack["spares"])):
            assert not words_in(wording_of(text)) - self.spanish

    def look_around(self):
        """Open each of the survey's pages that this one links to."""
        page, at = self.page, self.at
        for address in set(page.xpath("//a[starts-with(@href, '/join/')]/@href")):
            self.open(address)
        self.page, self.at = page, at


def test_the_demo_is_spanish_from_the_welcome_to_the_last_coin_and_beyond(demo):
    lines = [line for part in phrases.lines(demo, "es").values() for line in part]
    assert [line.original for line in lines if not line.is_translated] == []
    phone = Reader(spanish_of(demo))
    phone.open(HOME)
    for _ in range(4 * ROUNDS_TO_THE_CAP):
        phone.look_around()
        finished = Block.objects.filter(is_finished=True).count()
        if finished == ROUNDS_TO_THE_CAP:
            break
        if finished == 2:
            phone.look_at_the_pack()
        phone.go_on()
    assert voice.built_in("es")["at_cap"] in phone.page.text_content()
    for offer in phone.page.xpath("//form[.//*[@name='kind']]")[:1]:
        phone.fill(offer)
        phone.go_on()
    for page in ("no-signal/", "not-for-you/", "ticket/"):
        phone.open(f"{HOME}{page}")
    phone.read(phone.post(f"{HOME}save/", {"block": "?"}, follow=True))
    phone.read(phone.post(f"{HOME}recover/", {"code": "2345"}, follow=True))
    phone.read(phone.post(f"{HOME}withdraw/", {"confirm": 1}, follow=True))
    assert voice.built_in("es")["withdrawn"] in phone.page.text_content()
    phone.look_around()

    # A closed link, one that needs a ticket, and a shared device at an event.
    Link.objects.filter(slug="demo-library").update(needs_ticket=True)
    for slug, pages in {"demo-pilot": 0, "demo-library": 0, "demo-tablet": 6}.items():
        other = Reader(phone.spanish)
        other.open(f"/join/{slug}/?language=es")
        for _ in range(pages):
            other.go_on()
            other.look_around()


@pytest.mark.parametrize(
    ("fault", "status"), [(BadRequest, 400), (PermissionDenied, 403), (KeyError, 500)]
)
def test_a_fault_is_told_in_the_language_that_was_picked(link, spanish, monkeypatch, fault, status):
    def fail(*_):
        raise fault("An English reason")

    phone = Client(raise_request_exception=False)
    phone.get(f"{link.get_absolute_url()}?language=es")
    monkeypatch.setattr(visit, "visit_of", fail)
    page = phone.get(link.get_absolute_url())
    assert_spanish(page, status, link.study.name)
    assert f'href="{link.get_absolute_url()}"' in page.text
    assert not page.cookies


def assert_spanish(response, status, *names):
    assert response.status_code == status
    assert '<html lang="es"' in response.text
    spanish = words_in(*voice.built_in("es").values(), *names, NAMES)
    assert not words_in(wording_of(response.text)) - spanish


def test_wrong_addresses_stale_forms_and_too_many_guesses_are_told_in_spanish(link, spanish):
    home, name = link.get_absolute_url(), link.study.name
    for address in ("/join/", "/join/nothing/", "/join/no such/link"):
        assert_spanish(Client().get(address, headers={"Accept-Language": "fr,es;q=0.5"}), 404)
    phone, strict = Client(), Client(enforce_csrf_checks=True)
    for each in (phone, strict):
        each.get(f"{home}?language=es")
    assert_spanish(phone.get("/join/nothing/"), 404)
    assert_spanish(phone.get(f"{home}nothing/"), 404, name)
    assert_spanish(strict.post(f"{home}consent/2/"), 403, name)
    guesses = (phone.post(f"{home}recover/", {"code": "2" * 20}) for _ in range(100))
    assert_spanish(next(each for each in guesses if each.status_code == 429), 429, name)
    assert "Page not found" in phone.get("/joined/").text


def test_a_lost_database_is_told_in_spanish(link, spanish, monkeypatch):
    def fail(*_):
        raise OperationalError

    phone = Client(raise_request_exception=False)
    phone.get(f"{link.get_absolute_url()}?language=es")
    monkeypatch.setattr("surveys.sql.instances", fail)
    assert_spanish(phone.get(link.get_absolute_url()), 500)


def test_no_built_in_phrase_is_left_in_english():
    english, spanish = voice.built_in("en"), voice.built_in("es")
    same = {text for key, text in spanish.items() if text == english[key]} - SAME_IN_BOTH
    assert not words_in(*(voice.PLACEHOLDER.sub("", text) for text in same))


def test_no_template_of_a_respondent_has_words_of_its_own():
    """This reaches the pages and states that the walk does not."""
    templates = list(Path(settings.TEMPLATES[0]["DIRS"][0], "surveys/respondent").rglob("*.html"))
    assert templates
    for path in templates:
        text = re.sub(r"\{%.*?%\}|\{\{.*?\}\}|\{#.*?#\}", "", path.read_text("utf-8"))
        text = re.sub(r"(?m)^( data-[-\w]+(=\S*)?)+$", "", text)  # a block inside the body's tag
        assert not words_in(wording_of(f"<html><body>{text}</body></html>")), path.name
