"""Options as rows, each with its own mark: as the server reads them, and in a real browser."""

import pytest
from playwright.sync_api import expect

from items.editor.forms import WordingForm
from items.editor.option_lines import STATED
from items.kinds import KINDS
from items.review import decisions
from items.wording import Wording
from studies.api.errors import Problem
from studies.api.inputs import valid
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import SCALE

CITIES = {"item_id": "K1", "text": "Where was Black Wall Street?", "answer": 2}
CITIES |= {"option_1": "Selma", "option_2": "Tulsaa", "option_3": "Detroit"}
WRITE = "/studies/harbour/items/write/"
QUESTION = Wording("Where?", ("Selma", "Tulsaa", "Detroit"), answer=2)
DILEMMA = Wording("A storm comes.", ("Stay", "Go"), details={"pole": "2"})


def sent(kind, before, *texts, **more):
    rows = {f"options-{n}": text for n, text in enumerate(texts, start=1)}
    rows |= {f"options-{name.replace('_', '-').lstrip('r')}": said for name, said in more.items()}
    return WordingForm({"text": before.text} | rows, kind=KINDS[kind], before=before)


def saved(form):
    assert not form.errors
    return form.wording()


def key_of(item):
    item.refresh_from_db()
    return item.revision.options, item.revision.options[item.revision.answer - 1]


@pytest.mark.parametrize(
    ("texts", "places", "options"),
    [
        (("", "Tulsa", "Detroit"), {}, ("Tulsa", "Detroit")),
        (("Selma", "Tulsa", "Detroit"), {"r2_place": "1"}, ("Tulsa", "Selma", "Detroit")),
        (("Selma", "Tulsa", "Detroit"), {"r2_place": "3"}, ("Selma", "Detroit", "Tulsa")),
        (("Selma", "Tulsa", "Detroit"), {"r2_place": "x"}, ("Selma", "Tulsa", "Detroit")),
        (("Selma\r\n\r\nMacon", "Tulsa", " "), {}, ("Selma", "Macon", "Tulsa")),
    ],
)
def test_the_key_stays_with_its_row(texts, places, options):
    wording = saved(sent("knowledge", QUESTION, *texts, mark="2", **places))
    assert (wording.options, wording.options[wording.answer - 1]) == (options, "Tulsa")


@pytest.mark.parametrize(
    ("kind", "before"), [("knowledge", QUESTION), ("attention", QUESTION), ("dilemma", DILEMMA)]
)
@pytest.mark.parametrize("texts", [("Selma", "", "Detroit"), ("", "Tulsa\nDetroit")])
def test_a_mark_whose_row_was_emptied_or_split_goes_to_no_other(kind, before, texts):
    assert "beside its option" in sent(kind, before, *texts, mark="2").errors["options"][0]


def test_a_dilemmas_counted_action_moves_with_it_and_can_be_cleared():
    swapped = saved(sent("dilemma", DILEMMA, "Stay", "Leave", mark="2", r2_place="1"))
    assert (swapped.options, swapped.details) == (("Leave", "Stay"), {"pole": "1"})
    assert saved(sent("dilemma", DILEMMA, "Stay", "Go", mark="")).details == {}


@pytest.mark.parametrize(
    ("last", "declared", "texts", "ticks", "stored"),
    [
        ("Pass", "3", ("No", "Maybe", "Yes", "Skip it"), [4], "4"),
        ("Pass", "3", ("No", "Yes", "Pass"), [], "none"),
        ("Pass", "3", ("No", "Yes", "Pass", "Refused"), [3], "3;4"),
        ("Don't know", "", ("No", "Yes", "Don't know"), [3], None),
        ("Don't know", "", ("No", "Yes", "Search me"), [3], "3"),
        ("Don't know", "", ("No", "Yes", "Don't know"), [], "none"),
        ("Don't know", "", ("No", "Yes", "Don't know", "Refused"), [3], None),
    ],
)
def test_what_is_ticked_is_off_the_scale(last, declared, texts, ticks, stored):
    before = Wording(
        "Is it?", ("No", "Yes", last), details={"off_scale": declared} if declared else {}
    )
    form = sent("value", before, *texts, **{f"r{n}_mark": "on" for n in ticks})
    assert saved(form).details.get("off_scale") == stored


def test_an_imported_option_of_two_lines_stays_one_option():
    before = Wording("Which?", ("One\ntwo", "Three"), answer=1)
    form = sent("knowledge", before, "One\r\ntwo", "Three", mark="1")
    assert (saved(form), form.typed()) == (before, {})


def option(page, number):
    return page.get_by_label(f"Option {number}", exact=True)


def open_editor(page):
    page.locator("[data-ready]").wait_for()
    page.get_by_text("Revise the wording").click()


def test_deleting_an_option_and_mending_the_key_keeps_the_key(staff, add_items, open_as):
    (item,) = add_items(CITIES)
    decisions.approve(revision=item.revision, by=staff.editor)
    page = open_as(staff.expert, item.get_absolute_url(), PHONE)
    open_editor(page)
    page.get_by_label("Remove option 2").click()
    expect(page.get_by_text("It was the key: mark another.")).to_be_visible()
    page.get_by_text("Put it back").click()
    expect(page.get_by_label("Key: option 2")).to_be_checked()
    page.get_by_label("Move up option 2").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.keyboard.press("Escape")
    open_editor(page)
    expect(option(page, 2)).to_have_value("Tulsaa")
    page.get_by_label("Remove option 1").click()
    option(page, 1).fill("Tulsa")
    assert_usable(page)
    page.get_by_role("button", name="Save and approve").click()
    expect(page.get_by_text("The key changed from Tulsaa to Tulsa")).to_be_visible()
    assert key_of(item) == (["Tulsa", "Detroit"], "Tulsa")
    assert (item.status, item.first_editor) == ("confirming", staff.expert)


def test_writing_by_keyboard_with_pasted_lines_and_no_source(study, staff, open_as):
    page = open_as(staff.expert, f"{WRITE}knowledge/")
    page.get_by_label("Wording").fill("Selma\n\nTulsa\nMacon")
    for key in ("Control+a", "Control+x"):
        page.keyboard.press(key)
    page.keyboard.type("Where?")
    for key in ("Tab", "Control+v", "Enter", *"Gary", "Enter", *"Flint", "Alt+ArrowUp"):
        page.keyboard.press(key)
    option(page, 2).focus()
    for key in ("Tab", "Space", "Alt+ArrowDown"):
        page.keyboard.press(key)
    page.get_by_label("Expected difficulty").select_option("easy")
    page.get_by_label("Rationale").fill("It is well known.")
    page.get_by_role("button", name="Save the draft").click()
    page.get_by_text("as a draft.").first.wait_for()
    assert key_of(study.items.get()) == (["Selma", "Macon", "Tulsa", "Flint", "Gary"], "Tulsa")


def test_without_a_script_rows_are_emptied_filled_and_numbered(staff, add_items, open_as):
    (item,) = add_items(CITIES)
    page = open_as(staff.expert, item.get_absolute_url(), PHONE | {"java_script_enabled": False})
    page.get_by_text("Revise the wording").click()
    for number, text in ((1, ""), (2, "Tulsa"), (4, "Macon\nGary")):
        option(page, number).fill(text)
    page.get_by_label("Place of option 2").fill("3")
    page.get_by_role("button", name="Save and approve").click()
    assert key_of(item) == (["Detroit", "Tulsa", "Macon", "Gary"], "Tulsa")


def test_a_new_key_voids_approvals_and_is_shown_until_it_is_approved(client, staff, add_items):
    (item,) = add_items(CITIES, approved=True)
    client.force_login(staff.editor)
    rows = {f"options-{n}": CITIES[f"option_{n}"] for n in (1, 2, 3)} | {"options-mark": 3}
    typed = {"text": CITIES["text"], "action": "approve"} | rows
    page = client.post(f"{item.get_absolute_url()}revisions/1/decide/", typed, follow=True).text
    assert "The key changed</strong> from <del>Tulsaa</del> to <ins>Detroit</ins>" in page
    item.refresh_from_db()
    assert (item.status, item.has_expert) == ("reviewed", False)
    decisions.approve(revision=item.revision, by=staff.expert)
    assert "The key changed" not in client.get(item.get_absolute_url()).text


def test_an_attention_check_needs_its_key_marked(client, study, staff):
    client.force_login(staff.editor)
    typed = {"text": "Choose Agree."} | {f"options-{n}": o for n, o in enumerate(SCALE, start=1)}
    assert "Mark the key beside its option" in client.post(f"{WRITE}attention/", typed).text
    client.post(f"{WRITE}attention/", typed | {"options-mark": 4, "options-1": ""})
    assert key_of(study.items.get()) == (SCALE[1:], "Agree")


def test_the_api_names_a_faulty_key_by_its_own_field():
    data = {"text": "Where?", "options": "Selma\nTulsa", "answer": 3, STATED: ["answer"]}
    form = WordingForm(data, kind=KINDS["knowledge"], before=QUESTION)
    with pytest.raises(Problem) as refused:
        valid(form, **form.api_names)
    assert "answer" in refused.value.fields
