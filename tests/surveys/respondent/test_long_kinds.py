"""Dilemmas, open prompts and stories, from the phone to the exported tables."""

import pytest
from playwright.sync_api import expect

from items.kinds import story
from studies.jobs import chores
from surveys.assignment import wanted
from surveys.dashboard import precision
from surveys.dashboard.models import Snapshot
from surveys.export.tables import study_tables
from surveys.kinds import story as reading
from surveys.models import Answer
from tests.fixtures.instruments import (
    add_answerers,
    dilemma_row,
    open_survey,
    prompt_row,
    story_row,
)
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import JOIN, Phone

TEXT = '=Mañana, "we" <b>share</b> 🐟\nthe catch.'
SETTLED_MS = 380


@pytest.fixture
def field(study, add_items):
    def open_with(*rows):
        add_items(*rows, approved=True)
        return open_survey(study)

    return open_with


@pytest.fixture
def task(monkeypatch):
    """Fix the task that the next reader draws."""

    def fix(part):
        monkeypatch.setattr(reading, "PARTS", (part,))

    return fix


def joined():
    phone = Phone()
    phone.join()
    phone.describe(age="Under 40")
    return phone


def exported(study, table="responses"):
    return study_tables(study, with_texts=True)[table]


def test_a_block_alternates_the_short_kinds_and_ends_with_one_long_one(link, add_items):
    dilemmas = (dilemma_row(f"D{n}", f"Case {n}?") for n in range(4))
    add_items(*dilemmas, prompt_row("P1"), story_row("S1"), approved=True)
    sizes = {"value": 100, "knowledge": 100, "dilemma": 150, "prompt": 200}
    wanted.set_sizes(study=link.study, sizes=sizes, by=None)
    phone = joined()
    phone.finish()
    phone.another_block()
    kinds = Answer.objects.order_by("block__number", "position").values_list("item__kind")
    kinds = [kind for (kind,) in kinds]
    assert kinds[:9] == ["value", "knowledge", "dilemma"] * 3
    assert {kinds[9], kinds[-1]} == {"prompt", "story"}
    assert len(kinds) == 18


def test_a_text_is_kept_as_typed_and_only_the_script_can_take_it_back(study, field):
    field(prompt_row("P1"))
    phone = joined()
    phone.save(w1=f" {TEXT}\x00 ".replace("\n", "\r\n"))
    assert "share" not in phone.get(JOIN).text.split("<main")[1]
    phone.save(w1="")
    assert exported(study, "texts")["text"].tolist() == [TEXT]
    assert exported(study).empty
    phone.save(w1="", t1=1)
    assert exported(study, "texts").empty
    assert Answer.objects.get().value is None


@pytest.mark.parametrize(
    ("row", "part", "fields"),
    [
        (prompt_row, 1, {"w1": "x" * 4001}),
        (prompt_row, 1, {"q1": 1}),
        (dilemma_row, 1, {"w1": "words"}),
        (story_row, 1, {"w1": "words"}),
        (story_row, 1, {"w1": "6:1"}),
        (story_row, 1, {"q1": 1}),
        (story_row, 2, {"w1": "1:3"}),
    ],
)
def test_what_a_question_could_not_give_is_refused(field, task, row, part, fields):
    field(row("X1"))
    task(part)
    assert joined().finish(**fields).status_code == 400
    assert Answer.objects.get().status == "pending"


def test_the_dashboard_counts_texts_and_the_thinner_of_a_storys_tasks(study, field):
    link = field(dilemma_row("D1"), prompt_row("P1"), story_row("S1"))
    add_answerers(link, 60)
    study.respondents.update(place="held")
    chores.do_all()
    sizes = precision.of(study, Snapshot.objects.get()).standing
    thinner = min(Answer.objects.filter(item__code="S1", part=part).count() for part in (1, 2))
    assert {item.code: sizes[item.approved_revision_id][0] for item in study.items.all()} == {
        "D1": 60,
        "P1": 60,
        "S1": thinner // 10 * 10,
    }


@pytest.fixture
def in_block(live_server, new_page):
    def start(**options):
        page = new_page(PHONE, **options)
        page.goto(live_server.url + JOIN)
        for choice, button in ((None, "I agree"), ("Yes", "Continue"), ("Under 40", "Continue")):
            if choice:
                page.get_by_label(choice).tap()
            with page.expect_navigation():
                page.get_by_role("button", name=button).tap()
        return page

    return start


def press(page, button):
    page.wait_for_timeout(SETTLED_MS)
    page.get_by_role("button", name=button).tap()


def thanked(page):
    expect(page.get_by_text("Your answers are saved")).to_be_visible(timeout=20_000)


def test_a_text_outlives_a_reload_and_a_lost_signal_and_needs_no_script(study, field, in_block):
    field(dilemma_row("D1"), prompt_row("P1"))
    page = in_block()
    page.get_by_label("Stay out").tap()
    press(page, "Next")
    expect(page.get_by_text("could show who you are")).to_be_in_viewport()
    assert_usable(page)
    page.get_by_role("textbox").fill(TEXT)
    assert page.goto(f"{page.url}recover/").ok
    page.go_back()
    page.reload()
    expect(page.get_by_role("textbox")).to_have_value(TEXT)
    page.get_by_role("button", name="Back").tap()
    press(page, "Next")
    page.context.set_offline(True)
    press(page, "Finish")
    expect(page.get_by_text("Waiting for a signal")).to_be_visible()
    assert exported(study, "texts").empty
    page.context.set_offline(False)
    thanked(page)
    assert page.evaluate("localStorage.length") == 0

    page = in_block(java_script_enabled=False)
    page.get_by_label("Stay out").tap()
    page.get_by_role("textbox").fill(TEXT)
    page.get_by_role("button", name="Finish").tap()
    thanked(page)
    assert exported(study, "texts")["text"].tolist() == [TEXT] * 2
    assert exported(study)["option"].tolist() == ["2"] * 2


@pytest.mark.parametrize("has_script", [True, False])
def test_both_story_tasks_are_exported_by_question(study, field, task, in_block, has_script):
    field(story_row("S1"))
    questions = story.questions(study.items.get().revision.wording)
    for part in reading.PARTS:
        task(part)
        page = in_block(java_script_enabled=has_script)
        for question in questions[:4] if part == reading.ATTITUDES else ():
            label = ("Disagrees", "Neutral", "Agrees")[question.answer - 1]
            group = page.get_by_role("group", name=question.text)
            group.get_by_label(label, exact=True).tap()
        for question in questions[:5] if part == reading.SELECTION else ():
            page.get_by_label(question.text).tap()
        if has_script:
            page.reload()
            assert_usable(page)
        press(page, "Finish")
        thanked(page)
    rows = exported(study).set_index("item_id")
    assert rows["excluded"].pop("S1#5") == "skipped"
    assert rows["option"][rows["option"] != ""].to_dict() == {
        f"S1#{n}": str(question.answer) for n, question in enumerate(questions, 1) if n != 5
    }


@pytest.mark.parametrize(("row", "words"), [(prompt_row, "<textarea"), (story_row, "Ana: On day")])
def test_the_preview_shows_a_long_question(field, client, staff, row, words):
    field(dilemma_row("D1"), row("X1"))
    client.force_login(staff.lead)
    page = client.get("/studies/harbour/survey/waves/preview/en/blocks/").text
    assert words in page
    assert "Stay out" in page
