import tomllib
from importlib.resources import files

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from items.translations import languages
from studies.errors import Refused
from surveys.language import phrases, voice
from tests.fixtures.study import JOIN, Phone


def filled(desk, part, words):
    """The form as a browser sends it, with `words` typed beside their originals."""
    sent = {}
    for line, field, _ in desk.open(f"languages/es/{part}/").context["form"].rows():
        sent[field.html_initial_name] = line.own
        sent[field.html_name] = words.get(line.original, line.own)
    return sent


def translate(desk, part, words):
    return desk.send(f"languages/es/{part}/", filled(desk, part, words))


def test_translations_reach_respondents_and_the_original_is_stored(desk, study, link, spanish):
    editor = desk("editor")
    translate(editor, "welcome", {study.name: "Voces del puerto"})
    translate(editor, "screener", {"Are you 18 or older?": "¿Tiene 18 años?"})
    translate(editor, "strata", {"Under 40": "<40 años>"})
    translate(editor, "pages", {"I agree": "De acuerdo"})
    phone = Phone()
    assert "Voces del puerto" in phone.get(f"{JOIN}?language=es").text
    assert "De acuerdo" in phone.get(f"{JOIN}consent/2/").text
    assert "¿Tiene 18 años?" in phone.post(f"{JOIN}consent/2/", follow=True).text
    page = phone.post(f"{JOIN}consent/2/", {"s1": "yes"}, follow=True).text
    assert 'value="Under 40"> &lt;40 años&gt;' in page
    overview = editor.open("languages/").text
    assert all(words in overview for words in ("1 of 1", "1 of 6", "get no questions"))


def test_a_blank_brings_back_the_built_in_phrase(desk, study, spanish):
    translate(desk(), "pages", {"I agree": "De acuerdo"})
    assert ">Acepto<" in translate(desk(), "pages", {"I agree": " "}).text
    assert voice.voice_of(study, "es").say["consent_agree"] == "Acepto"
    assert not study.phrases.exists()


def test_two_translators_keep_each_others_lines(desk, study, spanish):
    early = filled(desk(), "strata", {"Other": "Otro"})
    translate(desk("editor"), "strata", {"Fishing": "Pesca"})
    for _ in range(2):
        desk().send("languages/es/strata/", early)
    assert voice.voice_of(study, "es").translations == {"Fishing": "Pesca", "Other": "Otro"}
    assert study.audit_trail.filter(action="phrases.translated").count() == 2


def test_two_levels_cannot_read_the_same(desk, study, spanish):
    page = translate(desk(), "strata", {"Fishing": "Otro", "Other": "otro"}).text
    assert "would read the same" in page
    assert "Otro</textarea>" in page
    assert not study.phrases.exists()


def test_a_language_without_built_in_phrases_starts_from_nothing(desk, study):
    assert desk().open("languages/ar/pages/").status_code == 404
    languages.offer(study=study, code="ar", is_offered=True, by=None)
    assert not any(line.is_translated for line in phrases.lines(study, "ar")["pages"])
    assert 'dir="rtl"' in desk().open("languages/ar/pages/").text
    assert "Not offered yet" in desk().open("languages/").text


def reword(monkeypatch, key, english):
    monkeypatch.setitem(voice.built_in("en"), key, english)


def test_a_reworded_phrase_keeps_its_translation_until_staff_confirm_it(
    desk, study, spanish, monkeypatch
):
    translate(desk(), "pages", {"I agree": "De acuerdo"})
    assert "reworded" not in desk().open("languages/").text
    reword(monkeypatch, "consent_agree", "Count me in")
    assert voice.voice_of(study, "es").say["consent_agree"] == "De acuerdo"
    assert "reworded 1 of" in desk().open("languages/").text
    assert "Your words were written for: I agree" in translate(desk(), "pages", {}).text
    ticked = filled(desk(), "pages", {}) | {"consent_agree-fits": "on"}
    assert "Check again" not in desk().send("languages/es/pages/", ticked).text
    assert voice.voice_of(study, "es").say["consent_agree"] == "De acuerdo"


def test_staff_still_see_their_words_for_a_removed_phrase(desk, study, spanish, monkeypatch):
    translate(desk(), "pages", {"I agree": "Me apunto"})
    assert "no longer has" not in desk().open("languages/").text
    monkeypatch.setattr(voice, "built_in", lambda _: {"back": "Back"})
    assert "1 phrase that the survey no longer has" in desk().open("languages/").text
    assert "Me apunto</p>" in desk().open("languages/es/pages/").text


def test_a_key_from_before_placeholders_has_none():
    """Its stored translations would have nowhere to put the number."""
    before = files("surveys.migrations").joinpath("0007_phrases_by_key.toml").read_text("utf-8")
    now = voice.built_in("en")
    assert [key for key in tomllib.loads(before) if "{" in now.get(key, "")] == []


@pytest.mark.parametrize(("text", "why"), [("Faltan", "Keep {n}"), ("{n} {m}", "Take {m} out")])
def test_a_translation_has_its_originals_placeholders(study, spanish, monkeypatch, text, why):
    reword(monkeypatch, "back", "{n} to go")
    with pytest.raises(Refused) as refusal:
        phrases.translate_pages(study=study, language="es", words={"back": text}, by=None)
    assert why in str(refusal.value)


def test_filling_a_phrase_treats_braces_as_text():
    assert voice.fill("{n} {0.x} {m} {", n="{m}") == "{m} {0.x} {m} {"


def test_the_built_in_languages_have_the_same_keys_and_placeholders():
    english, spanish = (
        {key: set(voice.PLACEHOLDER.findall(text)) for key, text in voice.built_in(code).items()}
        for code in ("en", "es")
    )
    assert english == spanish


def test_translations_stored_by_their_english_survive_the_upgrade(transactional_db, study):
    before = ("surveys", "0006_snapshot_by_plan")
    latest = MigrationExecutor(connection).loader.graph.leaf_nodes()
    stored = {"Yes": "Oui", "Finish this block": "Terminer ce bloc", "Fishing": "Pêche"}
    try:
        old = MigrationExecutor(connection).migrate([before]).apps.get_model("surveys", "Phrase")
        for original, text in stored.items():
            old.objects.create(study_id=study.pk, language="fr", original=original, text=text)
    finally:
        MigrationExecutor(connection).migrate(latest)
    french = voice.voice_of(study, "fr")
    assert (french.say["yes"], french.say["finish"]) == ("Oui", "Terminer ce bloc")
    assert (french.of("Yes"), french.of("Fishing")) == ("Oui", "Pêche")
    reworded = [line.earlier for line in phrases.lines(study, "fr")["pages"] if line.earlier]
    assert reworded == ["Finish this block"]
