from django.db import connection
from django.test.utils import CaptureQueriesContext

from items.translations import services
from tests.fixtures.study import CATCHES, knowledge_row, value_row

HOME = "waves/preview/en/"


def test_the_whole_survey_is_walked_before_approval_without_a_write(desk, add_items):
    add_items(value_row("V1"), knowledge_row("K1"), approved=True)
    add_items(value_row("V2", "A draft."))
    field = desk("field")
    with CaptureQueriesContext(connection) as queries:
        pages = {
            "Who is asking": field.open(HOME),
            "You can skip any question.": field.open(f"{HOME}consent/1/"),
            "18 or older": field.send(f"{HOME}consent/1/"),
            "a different group": field.send(f"{HOME}consent/1/", s1="no"),
            "How old are you?": field.send(f"{HOME}consent/1/", s1="yes"),
            "open on Sundays": field.send(f"{HOME}about-you/", {"d-trade": "Fishing"}),
            "What is your trade?": field.send(f"{HOME}blocks/"),
            CATCHES[0]: field.open(f"{HOME}blocks/"),
            "XXXX-XXXX": field.send(f"{HOME}save/", q1=1),
            "You have withdrawn": field.send(f"{HOME}withdraw/"),
        }
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    for words, page in pages.items():
        assert words in page.text
        assert "Nothing that you choose here is stored" in page.text
        assert "/join/" not in page.text
        assert "A draft." not in page.text


def test_a_language_shows_only_the_items_approved_in_it(desk, staff, spanish, add_items):
    item, _ = add_items(value_row("V1"), value_row("V2", "Untranslated."), approved=True)
    words = services.Words.typed("Abrir los domingos.", "abcde")
    written = services.write(
        revision=item.revision, language="es", words=words, seen=0, by=staff.editor
    )
    editor, blocks = desk("editor"), "waves/preview/es/blocks/"
    assert "No hay más preguntas en este idioma" in editor.open(blocks).text
    services.approve(translation=written, by=staff.editor2)
    page = editor.open(blocks).text
    assert "Abrir los domingos." in page
    assert "Untranslated." not in page
    assert "Empecemos" in editor.get(editor.open(f"{HOME}?language=es").url).text
    assert editor.open("waves/preview/fr/").status_code == 404


def test_an_expert_previews_the_survey_and_a_draft_without_a_write(desk, add_items):
    add_items(knowledge_row("K1"), approved=True)
    (draft,) = add_items(knowledge_row("K2", "A draft?", rationale="A secret."))
    expert, alone = desk("expert"), f"{HOME}items/{draft.pk}/"
    assert "waves/preview/" in expert.get("/studies/harbour/").text
    assert alone in expert.get(draft.get_absolute_url()).text
    with CaptureQueriesContext(connection) as queries:
        assert "Start at the welcome" in expert.open("waves/preview/").text
        assert "Who is asking" in expert.open(HOME).text
        assert CATCHES[0] in expert.open(f"{HOME}blocks/").text
        page = expert.open(alone).text
        assert "A secret." in expert.send(alone, q1=1).text
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    assert "A draft?" in page
    assert "Back to the item" in page
    assert "A secret." not in page
    assert desk("field").open(alone).status_code == 403
