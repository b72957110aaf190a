"""Dilemmas, open prompts and stories, from the phone to the exported tables."""

import pytest
from playwright.sync_api import expect

from items.kinds import story
from studies.jobs import chores
from surveys.assignment import next_block, wanted
from surveys.assignment.models import Tally
from surveys.dashboard import precision
from surveys.dashboard.models import Snapshot
from surveys.export.tables import study_tables
from surveys.kinds import story as reading
from surveys.models import Answer, Block, Respondent, Survey
from surveys.respondent.offers import offers_for
from tests.fixtures.instruments import (
    add_answerers,
    dilemma_row,
    open_survey,
    prompt_row,
    story_row,
)
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import JOIN, Phone
from tests.surveys.respondent.phone_steps import thanked

TEXT = '=Mañana, "we" <b>share</b> 🐟\nthe catch.'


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


def joined(kind=""):
    """A phone that has joined, and then taken the offer of a kind unless it had a block."""
    phone = Phone()
    phone.join()
    phone.describe(age="Under 40")
    if kind:
        phone.another_block(kind=kind)
    return phone


def exported(study, table="responses"):
    return study_tables(study, with_texts=True)[table]


def offered(link):
    pool = next_block.pool_of(Respondent.objects.get(), link, "en")
    names = {"offer_prompt": "Write", "offer_story": "Read"}
    return {each.name: each.minutes for each in offers_for(pool, Survey.objects.get(), names)}


def test_short_kinds_alternate_and_a_long_one_is_a_block_that_is_chosen(link, add_items):
    dilemmas = (dilemma_row(f"D{n}", f"Case {n}?") for n in range(4))
    add_items(*dilemmas, prompt_row("P1"), story_row("S1"), approved=True)
    wanted.set_sizes(
        study=link.study, sizes={"value": 90, "knowledge": 90, "dilemma": 135}, by=None
    )
    phone = joined()
    for kind in ("story", "story", "value", "", ""):
        if Block.objects.filter(is_finished=False):
            phone.finish()
        phone.another_block(kind=kind)
    blocks = [
        list(block.answers.order_by("position").values_list("item__kind", flat=True))
        for block in Block.objects.order_by("number")
    ]
    assert blocks[0][:3] == ["value", "knowledge", "dilemma"]
    assert [len(block) for block in blocks] == [10, 1, 6]
    assert blocks[1] == ["story"]
    assert not Answer.objects.filter(item__kind="prompt")


def test_an_offer_gives_its_time_and_lasts_while_its_item_lacks_answers(link, add_items):
    add_items(prompt_row("P1"), story_row("S1"), approved=True)
    phone = joined()
    assert offered(link) == {"Write": 3, "Read": 5}
    Tally.objects.filter(kind="story").update(size=2 * 219)
    assert offered(link) == {"Write": 3}
    for kind in ("prompt", ""):
        phone.finish()
        phone.another_block(kind=kind)
    assert offered(link) == {"Read": 5}  # nothing else is left for this person


def ticks(count):
    return [f"{slot}:2" for slot in range(1, count + 1)]


def test_a_plain_form_with_too_many_ticks_comes_back_with_them(study, field, task):
    field(story_row("S1"))
    task(reading.SELECTION)
    phone = joined("story")
    page = phone.finish(w1=ticks(12)).text
    assert "More than five are ticked" in page
    assert page.count(':2" checked') == 12
    assert not Block.objects.get().is_finished
    assert (Answer.objects.get().status, Answer.objects.get().value.count(2)) == ("skipped", 12)
    assert ':2" checked' not in phone.get(JOIN).text
    phone.finish(w1=ticks(5))
    assert (Answer.objects.get().status, Answer.objects.get().value.count(2)) == ("answered", 5)
    assert Block.objects.get().is_finished


def test_too_many_ticks_from_a_queue_are_kept_and_not_counted(study, field, task):
    field(story_row("S1"))
    task(reading.SELECTION)
    assert joined("story").finish(w1=ticks(6), t1=1, quietly=1).headers["Civiq-Saved"]
    assert Answer.objects.get().value.count(2) == 6
    assert set(exported(study)["excluded"]) == {"skipped"}


def test_a_text_is_kept_as_typed_and_only_the_script_can_take_it_back(study, field):
    field(prompt_row("P1"))
    phone = joined("prompt")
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
    assert joined(row("X1")["kind"]).finish(**fields).status_code == 400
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
    def start(kind, **options):
        page = new_page(PHONE, **options)
        cookies = joined(kind).cookies.values()
        page.context.add_cookies(
            [
                {"name": each.key, "value": each.value, "domain": "localhost", "path": each["path"]}
                for each in cookies
            ]
        )
        page.goto(live_server.url + JOIN)
        return page

    return start


def finish(page):
    page.get_by_role("button", name="Finish").tap()


def test_a_text_outlives_a_reload_and_a_lost_signal_and_needs_no_script(study, field, in_block):
    field(prompt_row("P1"))
    page = in_block("prompt")
    expect(page.get_by_text("could show who you are")).to_be_in_viewport()
    assert_usable(page)
    page.get_by_role("textbox").fill(TEXT)
    assert page.goto(f"{page.url}recover/").ok
    page.go_back()
    page.reload()
    expect(page.get_by_role("textbox")).to_have_value(TEXT)
    page.context.set_offline(True)
    finish(page)
    expect(page.get_by_text("signal").locator("visible=true").first).to_be_visible()
    assert exported(study, "texts").empty
    page.context.set_offline(False)
    thanked(page)
    assert "share" not in page.evaluate("JSON.stringify(localStorage)")

    page = in_block("prompt", java_script_enabled=False)
    page.get_by_role("textbox").fill(TEXT)
    finish(page)
    thanked(page)
    assert exported(study, "texts")["text"].tolist() == [TEXT] * 2


@pytest.mark.parametrize("has_script", [True, False])
def test_five_statements_are_never_six(field, task, in_block, has_script):
    field(story_row("S1"))
    task(reading.SELECTION)
    page = in_block("story", java_script_enabled=has_script)
    boxes = page.locator("[name=w1]")
    for place in range(6):
        boxes.nth(place).tap()
    if has_script:
        expect(page.get_by_text("That is all five")).to_be_in_viewport()
    else:
        finish(page)
        expect(page.get_by_role("alert")).to_contain_text("More than five")
        boxes.nth(5).tap()
    expect(page.locator("[name=w1]:checked")).to_have_count(5)
    finish(page)
    thanked(page)
    assert Answer.objects.get(status="answered").value == [2] * 5 + [1] * 10


@pytest.mark.parametrize("has_script", [True, False])
def test_both_story_tasks_are_exported_by_question(study, field, task, in_block, has_script):
    field(story_row("S1"))
    questions = story.questions(study.items.get().revision.wording)
    for part in reading.PARTS:
        task(part)
        page = in_block("story", java_script_enabled=has_script)
        for question in questions[:4] if part == reading.ATTITUDES else ():
            label = ("Disagrees", "Neutral", "Agrees")[question.answer - 1]
            group = page.get_by_role("group", name=question.text)
            group.get_by_label(label, exact=True).tap()
        for question in questions[:5] if part == reading.SELECTION else ():
            page.get_by_label(question.text).tap()
        if has_script:
            page.reload()
            assert_usable(page)
        finish(page)
        thanked(page)
    rows = exported(study).set_index("item_id")
    assert rows["excluded"].pop("S1#5") == "skipped"
    assert rows["option"][rows["option"] != ""].to_dict() == {
        f"S1#{n}": str(question.answer) for n, question in enumerate(questions, 1) if n != 5
    }


@pytest.mark.parametrize(
    ("row", "words"), [(prompt_row, "<textarea"), (story_row, "<b>Ana</b> On day")]
)
def test_the_preview_shows_a_long_question(field, client, staff, row, words):
    field(dilemma_row("D1"), row("X1"))
    client.force_login(staff.lead)
    address = "/studies/harbour/survey/waves/preview/en/blocks/"
    assert "Stay out" in client.get(address).text
    assert words in client.post(address, {"kind": row("X1")["kind"]}).text
