"""The built-in phrases of the public pages, and how a reader says them."""

import re
from pathlib import Path

import pytest
from django.template import Context, Template

from surveys.language import public_phrases, voice
from surveys.language.models import Phrase
from surveys.language.reader import LINK, Reader

ROOT = Path(__file__).parents[3]
ENGLISH = public_phrases.built_in("en")
SPANISH = Reader("es", is_in_links=True)
FRAME = {key: "س" for key in ENGLISH if key.startswith("site.")}


def shape(phrases, area):
    """Each key's named values, and whether it has a link. A singular may spell its count out."""
    return {
        key: (
            set(voice.PLACEHOLDER.findall(text)) - ({"count"} if key.endswith(".one") else set()),
            bool(LINK.search(text)),
        )
        for key, text in phrases.items()
        if public_phrases.area_of(key) == area
    }


@pytest.mark.parametrize(
    "area", sorted({path.name.partition(".")[0] for path in public_phrases.FOLDER.iterdir()})
)
def test_an_area_has_the_same_keys_values_and_links_in_both_languages(area):
    assert shape(ENGLISH, area) == shape(public_phrases.built_in("es"), area) != {}


def test_every_key_can_be_stored_and_every_singular_has_a_plural():
    assert [key for key in ENGLISH if len(key) > Phrase._meta.get_field("key").max_length] == []
    plurals = [key.removesuffix("one") + "other" for key in ENGLISH if key.endswith(".one")]
    assert [key for key in plurals if key not in ENGLISH] == []
    assert [key for key in voice.built_in("en") if "." in key] == []


def test_every_phrase_that_the_source_names_exists():
    calls = r"\{% say |\.say\(|\.html\(|PublicRefusal\("
    named = re.compile(rf"""(?:{calls})\s*["'](\w+\.[\w.]+)["'][ ,)]""")
    folders = {"templates": "*.html", "governance": "*.py", "scoring": "*.py"}
    paths = [path for name, kind in folders.items() for path in (ROOT / name).rglob(kind)]
    keys = {key for path in paths for key in named.findall(path.read_text("utf-8"))}
    assert "site.findings" in keys
    assert sorted(key for key in keys if not Reader().has(key)) == []


@pytest.mark.parametrize(
    ("count", "english", "spanish"),
    [(0, "0 days", "0 días"), (1, "1 day", "1 día"), (12000, "12,000 days", "12\xa0000 días")],
)
def test_a_count_chooses_the_plural(count, english, spanish):
    said = [reader.say("covenant.days", count=count) for reader in (Reader(), SPANISH)]
    assert said == [english, spanish]


def test_figures_and_dates_are_written_as_the_language_writes_them():
    assert [SPANISH.number(-1.26, 1), SPANISH.percent(0.456)] == ["−1,3", "46\xa0%"]
    assert [Reader().number(-0.04, 1), Reader().percent(0.999)] == ["0.0", "100%"]
    assert SPANISH.date("2026-03-04T10:00") == "4 de marzo de 2026"
    assert [SPANISH.listed(names) for names in ("", "a", "abc")] == ["", "a", "a, b y c"]


def test_a_translation_and_its_values_stay_text():
    reader = Reader("es", own_phrases={"access.held": "<i>{title}</i> [aquí]"})
    page = Template('{% say "access.held" title=title href=href %}').render(
        Context({"reader": reader, "title": "<b>[x] {href}", "href": '/?a="&b'})
    )
    assert page == '&lt;i&gt;&lt;b&gt;[x] {href}&lt;/i&gt; <a href="/?a=&quot;&amp;b">aquí</a>'


def test_an_address_keeps_its_query_and_gains_the_language():
    assert SPANISH.keep("/a/?b=c+d&lang=en#e", f="", g=0) == "/a/?b=c+d&lang=es&g=0#e"
    assert Reader().keep("/a/") == "/a/"


def test_an_item_comes_translated_or_else_marked_with_its_own_language():
    spanish = {"language": "es", "text": "¿Sí?", "options": ["Sí"]}
    record = {"text": "Yes?", "options": ["Yes"], "translations": [spanish]}
    found = [Reader(code).item(record) for code in ("es", "ar")]
    assert [(each.text, each.options, each.attributes) for each in found] == [
        ("¿Sí?", ["Sí"], 'lang="es" dir="ltr"'),
        ("Yes?", ["Yes"], 'lang="en" dir="ltr"'),
    ]
    reader = Reader("es", translations={"Fish": "<Pez>"})
    assert reader.marked("Fish") == "&lt;Pez&gt;"
    assert reader.marked("<Net>") == '<span lang="en" dir="ltr">&lt;Net&gt;</span>'


def test_a_page_is_in_english_until_its_frame_is_translated():
    assert Reader("ar").attributes == 'lang="en" dir="ltr"'
    arabic = Reader("ar", own_phrases=FRAME)
    assert arabic.attributes == 'lang="ar" dir="rtl"'
    assert arabic.say("covenant.history") == "\u2066History\u2069"
