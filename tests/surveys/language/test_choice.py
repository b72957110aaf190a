import pytest
from django.test import RequestFactory

from items.translations import languages, services
from surveys.language import choice
from surveys.models import Respondent
from tests.fixtures.study import JOIN, SCALE, Phone


@pytest.fixture
def translated(link, study, staff, spanish):
    words = services.Words.typed("La afirmación es cierta.", [f"¡{label}!" for label in SCALE])
    revision = study.items.get(code="V0").revision
    written = services.write(revision=revision, language="es", words=words, seen=0, by=staff.editor)
    services.approve(translation=written, by=staff.editor2)


def phone_in(header):
    return Phone(headers={"Accept-Language": header})


def language_of(response):
    return response.context["visit"].language


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("es-MX,es;q=0.9,en;q=0.8", "es"),
        ("es-419", "es"),
        ("en-US,es;q=0.9", "en"),
        ("en;q=0.2, fr, es;q=0.5", "es"),
        ("es;q=0,en", "en"),
        ("pt-PT", "pt-br"),
        ("zh-TW", "zh-hant"),
        ("zh-Hant-HK", "zh-hant"),
        ("zh-CN", "zh-hans"),
        ("fr,*", ""),
        ("", ""),
        ("<script>;q=ñ" * 200, ""),
    ],
    ids=lambda text: text[:24],
)
def test_the_phones_best_liked_language_wins(header, expected):
    request = RequestFactory().get("/", headers={"Accept-Language": header})
    assert choice.of_phone(request, ["en", "es", "pt-br", "zh-hans", "zh-hant"]) == expected


def test_the_survey_opens_in_the_phones_language_until_another_is_picked(translated):
    phone = phone_in("es-US,en;q=0.5")
    first = phone.get(JOIN)
    assert language_of(first) == "es"
    assert 'href="?language=en"' in first.text
    assert language_of(phone.get(f"{JOIN}?language=en")) == "en"
    assert language_of(phone.get(JOIN)) == "en"
    assert language_of(phone.get(f"{JOIN}?language=xx")) == "en"


def test_a_language_that_is_not_offered_gives_way_to_the_phones_next(translated, study):
    languages.offer(study=study, code="fr", is_offered=True, by=None)  # but consent lacks it
    assert language_of(phone_in("fr,es;q=0.5").get(JOIN)) == "es"
    assert language_of(phone_in("fr").get(JOIN)) == "en"


def test_a_phone_leads_nobody_to_a_language_without_questions(link, spanish):
    assert language_of(phone_in("es").get(JOIN)) == "en"


def test_a_shared_device_opens_in_the_studys_language(translated, link):
    link.is_shared = True
    link.save()
    assert language_of(phone_in("es").get(JOIN)) == "en"


def test_nothing_of_the_phones_list_is_kept(translated):
    phone = phone_in("es-CU,yo;q=0.5")
    phone.get(JOIN)
    phone.post(f"{JOIN}consent/2/", {"s1": "yes"})
    kept = f"{Respondent.objects.values().get()} {[each.value for each in phone.cookies.values()]}"
    assert ".es." in kept
    assert "es-cu" not in kept.lower()
