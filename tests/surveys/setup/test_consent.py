from items.translations import languages
from surveys.language import voice
from surveys.setup import consent
from tests.fixtures.study import JOIN, Phone
from tests.surveys.setup.conftest import shown

NEW = "consent/new/"


def publish(desk, **typed):
    return desk.send(NEW, shown(desk.open(NEW).context["form"]) | typed)


def test_a_new_version_is_published_once_and_can_ask_again(desk, study, new_phone):
    phone = new_phone()
    phone.finish()
    for _ in range(2):
        desk("governance").send(NEW, text="New\r\nwords", seen=1, asks_again="on")
    assert [each.text for each in study.consents.order_by("version")][1:] == ["New\nwords"]
    assert "has changed since you agreed" in phone.get(JOIN).text
    assert "You can skip any question." in desk("field").open("consent/1/").text
    assert "Nothing changed" in publish(desk()).text


def test_a_stale_save_keeps_the_text_and_shows_the_other(desk, study):
    publish(desk("governance"), text="Theirs")
    refused = desk().send(NEW, text="Mine", seen=1)
    assert all(words in refused.text for words in ("while you were editing", "Theirs", "Mine"))
    assert study.consents.latest().text == "Theirs"
    desk().send(NEW, shown(refused.context["form"]))
    assert study.consents.latest().text == "Mine"


def test_a_language_is_offered_while_the_latest_version_has_it(desk, study, link):
    languages.offer(study=study, code="es", is_offered=True, by=None)
    assert "not offered Spanish" in desk().open("consent/").text
    publish(desk(), **{"in-es": "Puede saltar."})
    assert "Puede saltar." in Phone().get(f"{JOIN}consent/2/?language=es").text
    publish(desk(), **{"in-es": ""})
    assert voice.offered(study) == ["en"]


def test_a_translation_is_not_carried_past_a_rewording_unasked(desk, study, spanish):
    assert "but not in Spanish" in publish(desk(), text="Skip what you like.").text
    publish(desk(), text="Skip what you like.", translations_hold="on")
    assert study.consents.get(version=3).translations == {"es": "Puede saltar."}
    languages.offer(study=study, code="es", is_offered=False, by=None)
    publish(desk(), text="Other terms.")
    assert study.consents.get(version=4).translations == {}


def read(language="en"):
    """The consent page's key points, and whether its whole text is folded away."""
    page = Phone().get(f"{JOIN}consent/1/?language={language}")
    return page.context["points"], "<details" in page.text


def test_key_points_are_versioned_and_never_shown_in_another_language(desk, study, link, spanish):
    assert read() == ([], False)
    publish(desk(), points="• Skip any.\r\n\r\n- <b>Stop</b>  early.\n-5 is cold")
    assert read() == (["Skip any.", "<b>Stop</b> early.", "-5 is cold"], True)
    assert "&lt;b&gt;Stop" in Phone().get(f"{JOIN}consent/1/").text
    assert read("es") == ([], False)
    publish(desk(), **{"points-es": "Salte."})
    assert read("es") == (["Salte."], True)
    assert "but not in Spanish" in publish(desk(), points="We sell it.").text
    assert "at most 8 key points" in publish(desk(), points="A\n" * 9).text
    assert "Nothing changed" in publish(desk()).text
    assert [bool(each.key_points) for each in study.consents.order_by("version")] == [0, 0, 1, 1]
    assert "Salte." in desk("field").open("consent/4/").text


def test_key_points_do_not_outlive_their_text_unasked(desk, study):
    publish(desk(), points="Skip any.")
    consent.publish(study=study, text="Other terms.", translations={}, seen=2, by=None)
    assert study.consents.latest().key_points == {}
