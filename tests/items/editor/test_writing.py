import pytest

from items.editor.forms import WordingForm
from items.sources.services import add_source
from items.table import MAX_LENGTHS
from tests.fixtures.study import SCALE, knowledge_row, value_row

WRITE = "/studies/harbour/items/write/"
QUESTION = {
    "text": "When was the quay built?",
    "options": "1721\r\n1821\r\n\r\n1921",
    "answer": 2,
    "rationale": "The town records say so.",
    "difficulty": "easy",
    "passage": "built in 1821",
    "topic": "History",
    "source": "quay",
}


@pytest.fixture
def expert(client, study, staff):
    add_source(study=study, title="The Quay", text="The quay was built in 1821.", by=None)
    client.force_login(staff.expert)
    return client


@pytest.mark.parametrize(("passage", "misquotes"), [("built in 1821", False), ("in 1921", True)])
def test_a_knowledge_item_is_saved_once_and_its_passage_checked(expert, study, passage, misquotes):
    for _ in range(2):
        expert.post(f"{WRITE}knowledge/", QUESTION | {"passage": passage})
    item = study.items.get()
    assert (item.status, item.topic.name, item.source.title) == ("draft", "History", "The Quay")
    assert (item.revision.options, item.revision.misquotes) == (["1721", "1821", "1921"], misquotes)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"answer": 3}, "no option has that number"),
        ({"options": "Cod\ncod"}, "Two options are the same"),
        ({"source": "The Pier"}, "No source has these words"),
        ({"rationale": ""}, "required"),
    ],
)
def test_a_fault_is_named_and_the_text_kept(expert, study, change, cause):
    page = expert.post(f"{WRITE}knowledge/", QUESTION | change).text
    assert cause in page
    assert QUESTION["text"] in page
    assert not study.items.exists()


def test_a_consistency_check_takes_its_twins_scale(expert, add_items):
    (twin,) = add_items(value_row("V1"))
    expert.post(f"{WRITE}consistency/", {"twin": "v1", "text": "Close it.", "is_reversed": "on"})
    revision = twin.rewordings.get().revision
    assert (revision.options, revision.is_reversed) == (SCALE, True)


def test_the_same_words_for_another_twin_are_another_item(expert, add_items):
    twins = add_items(value_row("V1"), value_row("V2"))
    for code in ("V1", "V2", "V2"):
        expert.post(f"{WRITE}consistency/", {"twin": code, "text": "Close it."})
    assert [twin.rewordings.count() for twin in twins] == [1, 1]


def test_the_editors_form_takes_the_longest_cells_of_a_table(add_items):
    longest = {name: "a" * MAX_LENGTHS[name] for name in ("text", "rationale", "passage", "facet")}
    dilemma = {"item_id": "D1", "kind": "dilemma", "option_1": "Stay", "option_2": "Go"}
    for item in add_items(knowledge_row("K1") | longest, dilemma | longest):
        given = {"kind": item.rules, "before": item.revision.wording}
        assert not WordingForm(WordingForm(None, **given).present, **given).errors


def test_the_key_is_the_line_as_typed_even_after_a_blank_one(expert, study):
    expert.post(f"{WRITE}knowledge/", QUESTION | {"answer": 4})
    revision = study.items.get().revision
    assert revision.options[revision.answer - 1] == "1921"


@pytest.mark.parametrize(("key", "is_hinted"), [(2, True), (5, True), (4, False)])
def test_an_attention_check_whose_text_names_another_option_is_hinted(expert, key, is_hinted):
    typed = {"text": "Please choose “agree”.", "options": "\n".join(SCALE), "answer": key}
    page = expert.post(f"{WRITE}attention/", typed, follow=True).text
    assert ("The key is not named" in page) == is_hinted


def test_a_check_is_asked_like_its_twin_and_needs_one_with_a_scale(expert, add_items):
    twin, _ = add_items(value_row("V1") | {"off_scale": "3"}, value_row("V2") | {"ordered": "no"})
    expert.post(f"{WRITE}consistency/", {"twin": "V1", "text": "Close it."})
    assert twin.rewordings.get().revision.details == {"off_scale": "3"}
    assert "no order" in expert.post(f"{WRITE}consistency/", {"twin": "V2", "text": "So."}).text


def test_a_knowledge_item_needs_a_passage_only_if_it_has_a_source(expert, study):
    unquoted = QUESTION | {"passage": ""}
    assert "Quote the words of the source" in expert.post(f"{WRITE}knowledge/", unquoted).text
    expert.post(f"{WRITE}knowledge/", unquoted | {"source": ""})
    assert (study.items.get().source, study.items.get().revision.passage) == (None, "")
