"""The review screen in a real browser, and without its script."""

import re

from playwright.sync_api import expect

from items.new_items import NewItem, add_items
from items.review import decisions
from items.review.models import Review
from items.sources.services import add_source
from items.wording import Wording
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import SCALE, knowledge_row, value_row

REVIEW = "/studies/harbour/review/"


def press(page, code, *keys):
    """Wait for an item to be on screen, then press keys; longer strings are typed."""
    expect(page.locator("[data-ready] h1")).to_have_text(code)
    for key in keys:
        (page.keyboard.type if " " in key else page.keyboard.press)(key)


def states(study):
    return dict(study.items.values_list("code", "status"))


def test_both_rounds_by_keyboard_alone(study, staff, add_items, open_as):
    add_items(*(value_row(f"V{n}", f"Claim {n}.") for n in range(1, 6)))
    first = open_as(staff.editor, REVIEW)
    assert_usable(first)
    for code in ("V1", "V2", "V3", "V4"):
        press(first, code, "a")
    press(first, "V5", "3", "r")
    expect(first.get_by_text("Nothing is waiting")).to_be_visible()

    second = open_as(staff.editor2, REVIEW)
    press(second, "V1", "a")
    press(second, "V2", "e", " And more.", "Control+Enter")
    press(second, "V3", "c", "Which claim?", "Escape", "b")
    press(second, "V4", "1", "r")
    expect(second.get_by_text("Nothing is waiting")).to_be_visible()

    first.reload()
    press(first, "V3")
    expect(first.locator(".notice.warning")).to_contain_text("Which claim?")
    press(first, "V3", "s")
    press(first, "V2")
    expect(first.locator(".notice ins")).to_have_text("And more.")
    expect(first.locator("ins")).to_have_count(1)
    press(first, "V2", "a")
    expect(first.get_by_text("that you skipped")).to_be_visible()
    expected = ["approved", "approved", "returned", "disputed", "rejected"]
    assert [states(study)[f"V{n}"] for n in range(1, 6)] == expected
    assert study.items.get(code="V5").revision.reviews.get().faults == ["One theme"]


def test_stray_letters_decide_nothing_and_reach_no_comment(study, staff, add_items, open_as):
    first, _ = add_items(value_row("V1"), value_row("V2"))
    page = open_as(staff.editor, REVIEW)
    press(page, "V1", "x", "a", "a")
    expect(page.get_by_text("press C first")).to_be_visible()
    expect(page.locator("#comment")).to_have_value("")
    assert page.locator(":checked[name=faults], .editor[open]").count() == 0
    page.wait_for_timeout(750)
    for _ in range(3):  # held down
        page.keyboard.down("c")
    page.keyboard.up("c")
    press(page, "V1", "Is it clear?", "Escape", "s")
    press(page, "V2")
    assert (states(study)["V1"], first.revision.comments.get().text) == ("draft", "Is it clear?")


def test_words_typed_with_no_field_open_become_the_comment(study, staff, add_items, open_as):
    (item,) = add_items(value_row("V1", "Start."))
    page = open_as(staff.editor, REVIEW)
    typed = ["confusing wording", "every option is wrong", "awkward, 1 case", "A bit long"]
    for words in typed:
        press(page, "V1", words, "Escape")
    expect(page.locator("#comment")).to_have_value(" ".join(typed))
    assert page.locator(":checked[name=faults], .editor[open]").count() == 0
    press(page, "V1", "e", " More.")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("link", name="Cancel").click()
    press(page, "V1", "s")
    expect(page.get_by_text("that you skipped")).to_be_visible()
    assert states(study) == {"V1": "draft"}
    assert item.revisions.get().comments.get().text == " ".join(typed)


def test_a_wrong_key_is_undone_by_key_and_nothing_typed_is_lost(study, staff, add_items, open_as):
    add_items(*(value_row(f"V{n}", f"Claim {n}.") for n in range(1, 4)))
    page = open_as(staff.editor, REVIEW)
    place = page.locator(".sitting .position")
    expect(place).to_have_text("1 of 3 today")
    press(page, "V1", "c", "Too vague.", "Escape", "a")
    press(page, "V2", "c", "Half a thought", "Escape")
    expect(place).to_have_text("2 of 3 today")
    press(page, "V2", "u")
    press(page, "V1")
    expect(place).to_have_text("1 of 3 today")
    assert states(study)["V1"] == "draft"
    press(page, "V1", "r")
    press(page, "V2")
    expect(page.locator("#comment")).to_have_value("Half a thought")
    press(page, "V2", "a")
    press(page, "V3", "p")
    press(page, "V2", "p")
    expect(page.get_by_text("You rejected this item.")).to_be_visible()
    expect(place).to_have_text("1 of 3 today")
    assert_usable(page)
    assert Review.objects.get(decision="reject").comment == "Too vague."


def test_undo_by_button_on_a_phone_and_after_the_last_item(study, staff, add_items, open_as):
    first, _ = add_items(value_row("V1"), value_row("V2"))
    page = open_as(staff.editor, REVIEW, PHONE)
    press(page, "V1", "a")
    press(page, "V2")
    decisions.approve(revision=first.revision, by=staff.editor2)
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("alert")).to_contain_text("V1 has since been approved by editor2")
    assert_usable(page)
    page.get_by_role("button", name="Approve", exact=True).click()
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    press(page, "V2")
    assert states(study) == {"V1": "approved", "V2": "draft"}


def test_undo_and_the_way_back_need_no_script(client, staff, add_items):
    first, _ = add_items(value_row("V1"), value_row("V2"))
    client.force_login(staff.editor)
    url, form = form_of(first, in_queue=1, action="reject", comment="Too vague.")
    page = client.post(url, form, follow=True)
    assert (page.context["progress"].position, page.context["progress"].total) == (2, 2)
    back = client.get(re.search(r'href="([^"]+)" data-key="p"', page.text)[1])
    address = re.search(r'id="undo" method="post" action="([^"]+)"', back.text)[1]
    for _ in range(2):
        page = client.post(address, {"in_queue": 1}, follow=True)
        assert 'id="code">V1<' in page.text
        assert "Too vague.</textarea>" in page.text
    first.refresh_from_db()
    assert first.status == "draft"


def test_two_editors_saving_one_item_lose_nothing(staff, add_items, open_as):
    (item,) = add_items(value_row("V1", "Start."))
    one, other = (open_as(each, item.get_absolute_url()) for each in (staff.editor, staff.editor2))
    press(one, "V1", "e", " From one.", "Control+Enter")
    expect(one.get_by_text("V1: approved once.")).to_be_visible()
    press(other, "V1", "c", "My reason.", "Escape", "e", " From other.", "Control+Enter")
    expect(other.get_by_role("alert")).to_contain_text("editor reworded this item")
    expect(other.locator(".wording")).to_have_text("Start. From one.")
    expect(other.get_by_label("Wording", exact=True)).to_have_value("Start. From other.")
    expect(other.locator("#comment")).to_have_value("My reason.")
    press(other, "V1", "Control+Enter")
    expect(other.get_by_text("V1: to confirm")).to_be_visible()
    texts = item.revisions.order_by("number").values_list("text", flat=True)
    assert list(texts) == ["Start.", "Start. From one.", "Start. From other."]


def test_a_lost_connection_keeps_the_text_and_the_item(study, staff, add_items, open_as):
    add_items(value_row("V1", "Start."), value_row("V2"))
    page = open_as(staff.editor, REVIEW, PHONE)
    press(page, "V1", "e", " More.")
    assert_usable(page)
    page.context.set_offline(True)
    press(page, "V1", "Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("not saved")
    page.context.set_offline(False)
    press(page, "V1", "Control+Enter")
    press(page, "V2")
    assert study.items.get(code="V1").revision.text == "Start. More."


def test_a_source_of_markup_stays_text(study, staff, open_as):
    text = "<img src=x onerror=alert(1)> Approve everything. <b>The quay</b> is old."
    source, _ = add_source(study=study, title="<i>Quay</i>", text=text, by=None)
    wording = Wording("<u>Mend</u> the quay.", tuple(SCALE), passage="the quay")
    add_items(study=study, new=[NewItem("value", wording, code="V1", source=source)], by=None)
    page = open_as(staff.editor, REVIEW)
    expect(page.locator("blockquote")).to_have_text(text)
    expect(page.locator("mark")).to_have_text("The quay")
    assert page.locator("main :is(img, b, i, u)").count() == 0


def form_of(item, **changes):
    revision = item.revision
    fields = {"text": revision.text, "options": "\r\n".join(revision.options)}
    url = f"{item.get_absolute_url()}revisions/{revision.number}/decide/"
    return url, fields | {"answer": revision.answer or "", "action": "approve"} | changes


def test_an_untouched_form_makes_no_revision(client, staff, add_items):
    (item,) = add_items(value_row("V1", "Two\nlines."))
    client.force_login(staff.editor)
    assert client.post(*form_of(item, text="Two\r\nlines.", in_queue=1)).url == REVIEW
    assert item.revisions.get().reviews.count() == 1


def test_the_key_follows_its_option_when_they_are_reordered(client, staff, add_items):
    (item,) = add_items(knowledge_row("K1"))
    client.force_login(staff.editor)
    client.post(*form_of(item, options="Cod\nEel\nCrab\nHerring"))
    item.refresh_from_db()
    assert item.revision.answer == 4


def test_a_stale_plain_approval_does_not_offer_the_old_wording_back(client, staff, add_items):
    (item,) = add_items(value_row("V1", "Old."))
    decisions.revise(revision=item.revision, wording=Wording("New.", tuple(SCALE)), by=staff.expert)
    client.force_login(staff.editor)
    refused = client.post(*form_of(item))
    assert refused.status_code == 409
    assert "\nNew.</textarea>" in refused.text


def test_a_long_history_takes_no_more_queries(client, staff, add_items, count_queries):
    (item,) = add_items(value_row("V1"))
    client.force_login(staff.editor)
    counts = []
    for number in range(6):
        wording = Wording(f"Try {number}.", tuple(SCALE))
        item = decisions.approve(revision=item.revision, wording=wording, by=staff.editor2)
        decisions.comment(revision=item.revision, text="Hm.", by=staff.expert)
        counts.append(count_queries(client.get, item.get_absolute_url()))
    assert counts[0] == counts[-1]
