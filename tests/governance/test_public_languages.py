"""Choosing a public page's language, and translating the public pages."""

import pytest
from lxml import html

from governance import public_names
from governance.applications.models import Submission
from governance.register import misuse
from items.translations import languages
from studies.errors import Refused
from surveys.language import phrases, public_phrases, voice
from surveys.language.reader import IN_ENGLISH
from tests.governance.applicants import APPLY, PUBLIC, filled_in
from tests.surveys.setup.conftest import desk

__all__ = ["desk"]

COVENANT = f"{PUBLIC}covenant/"


@pytest.fixture
def trilingual(study, covenant):
    for code in ("es", "ar"):
        languages.offer(study=study, code=code, is_offered=True, by=None)


def language_of(response):
    root = html.fromstring(response.text)
    return root.get("lang"), root.get("dir")


def test_the_address_then_the_browser_then_the_study_chooses(client, trilingual):
    for query, accepted, expected in [
        ("", "", "en"),
        ("", "de, es-MX;q=0.8, en;q=0.5", "es"),
        ("?lang=en", "es", "en"),
        ("?lang=ES-mx", "en", "es"),
        ("?lang=de", "es", "es"),
        ("?lang=%00<b>", "", "en"),
    ]:
        response = client.get(COVENANT + query, headers={"Accept-Language": accepted})
        assert language_of(response) == (expected, "ltr"), (query, accepted)
        assert "Accept-Language" in response["Vary"]
        assert not response.cookies


def test_the_misuse_form_answers_in_spanish(client, study, trilingual, monkeypatch):
    address = f"{PUBLIC}misuse/?lang=es"
    page = client.post(address, {"contact": "x" * 201, "grant": "99"}).text
    for error in ("es obligatorio", "máximo 200 caracteres. Este texto tiene 201", "Elija una"):
        assert error in page
    sent = client.post(address, {"text": "Lo venden."}, follow=True)
    assert sent.redirect_chain == [(address, 302)]
    assert "ya tiene su denuncia" in sent.text
    monkeypatch.setattr(type(misuse.REPORTS), "allows", lambda *_: False)
    assert "Acaban de llegar" in client.post(address, {"text": "Otra vez."}).text


def test_a_request_in_spanish_signs_the_original_terms(ada, offered, trilingual):
    address = f"{APPLY}?lang=es"
    page = ada.post(address, filled_in(offered, use_1=None, title=None)).text
    assert "Renuncie a este uso" in page
    assert "Título del proyecto" in page
    assert ada.post(address, filled_in(offered)).status_code == 302
    assert ada.user.signatures.get().digest == offered.covenant.digest


def test_applicants_and_staff_read_the_same_headings():
    labels = {name: IN_ENGLISH.say(f"access.statement.{name}") for name in Submission.PARTS}
    assert labels == Submission.PARTS


def test_staff_translate_the_frame_without_touching_the_survey(client, desk, study, trilingual):
    editor, address = desk("editor"), "languages/ar/public/?area=site"
    before = phrases.lines(study, "ar")
    sent = {}
    for line, field, _ in editor.open(address).context["form"].rows():
        sent |= {field.html_name: f"ع {line.original}", field.html_initial_name: ""}
    editor.send(address, sent)
    page = client.get(f"{COVENANT}?lang=ar")
    assert language_of(page) == ("ar", "rtl")
    assert "ع Findings" in page.text
    assert phrases.lines(study, "ar") == before
    assert voice.voice_of(study, "ar").say == voice.built_in("en")
    assert phrases.retired(study, "ar") == []
    total = len(public_phrases.of_a_study("en"))
    assert f"{len(sent) // 2} of {total}" in editor.open("languages/").text
    for missing in ("languages/ar/public/?area=nowhere", "languages/en/public/"):
        assert editor.open(missing).status_code == 404


def test_a_translation_keeps_its_link_and_english_cannot_be_replaced(study, trilingual):
    words = {"access.misuse_lede": "Sin enlace."}
    with pytest.raises(Refused, match="square brackets"):
        phrases.translate_pages(study=study, language="es", words=words, by=None)
    assert phrases.translate_pages(study=study, language="en", words=words, by=None) == 0


def test_the_list_of_studies_comes_in_spanish(client, release, study, trilingual):
    listed = public_names.names(study)
    assert study.community in listed["About the study"]
    assert study.strata.first().name in listed["Groups"]
    words = {study.community: "Gente del puerto"}
    phrases.translate(study=study, language="es", words=words, by=None)
    client.logout()
    page = client.get("/?lang=es")
    assert language_of(page)[0] == "es"
    assert "Gente del puerto" in page.text
    assert f'href="{PUBLIC}?lang=es">Leer los hallazgos' in page.text
