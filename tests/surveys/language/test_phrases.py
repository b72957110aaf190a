from civiq import presets
from civiq.demo import fieldwork
from civiq.presets.apply import create_study
from items.translations import languages
from surveys.language import phrases, voice
from tests.fixtures.study import JOIN, Phone


def filled(desk, part, words):
    """The form as a browser sends it, with `words` typed beside their originals."""
    sent = {}
    for line, field in desk.open(f"languages/es/{part}/").context["form"].rows():
        sent[field.html_initial_name] = line.own
        sent[field.html_name] = words.get(line.original, line.own)
    return sent


def translate(desk, part, words):
    return desk.send(f"languages/es/{part}/", filled(desk, part, words))


def test_translations_reach_respondents_and_the_original_is_stored(desk, study, link, spanish):
    editor = desk("editor")
    translate(editor, "screener", {"Are you 18 or older?": "¿Tiene 18 años?"})
    translate(editor, "strata", {"Fishing": "<Pesca>"})
    translate(editor, "pages", {"I agree": "De acuerdo"})
    phone = Phone()
    assert "De acuerdo" in phone.get(f"{JOIN}?language=es").text
    assert "¿Tiene 18 años?" in phone.post(f"{JOIN}consent/2/").text
    page = phone.post(f"{JOIN}consent/2/", {"s1": "yes"}, follow=True).text
    assert 'value="Fishing"> &lt;Pesca&gt;' in page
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


def test_the_demos_spanish_covers_its_preset(db):
    study = create_study(slug="demo", preset=presets.load("black-us-adults"), is_demo=True)
    languages.offer(study=study, code="es", is_offered=True, by=None)
    fieldwork.add_spanish(study, {"demo-governance": None, "demo-editor": None})
    lines = [line for part in phrases.lines(study, "es").values() for line in part]
    assert [line.original for line in lines if not line.is_translated] == []
    assert voice.offered(study) == ["en", "es"]
