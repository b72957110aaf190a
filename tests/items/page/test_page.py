"""The item's page: its standing, its actions and its timeline."""

from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from items.models import Item
from items.oversight import samples
from items.review import decisions, steps, undo
from items.topics.names import topics_named
from tests.civiq.api.callers import Script
from tests.fixtures.site import PHONE, assert_usable
from tests.fixtures.study import value_row

STATE = (*steps.STATE, "topic_id", "lane", "is_held")


def state(item):
    return Item.objects.values(*STATE).get(pk=item.pk)


def story(page):
    entries = page.context["timeline"]
    return [(each.what, str(each.by), each.undone_by and str(each.undone_by)) for each in entries]


def brought_to(status, item, staff):
    if status == "rejected":
        decisions.reject(revision=item.revision, by=staff.editor, notes=decisions.Notes("No."))
    elif status != "draft":
        decisions.approve(revision=item.revision, by=staff.editor)
    if status == "approved":
        decisions.approve(revision=item.revision, by=staff.editor2)
    if status == "disputed":
        decisions.reject(revision=item.revision, by=staff.editor2, notes=decisions.Notes("No."))
    return item


@pytest.fixture
def item(add_items):
    return add_items(value_row("V1", topic="Nets"))[0]


@pytest.mark.parametrize(
    ("status", "role", "action", "change"),
    [
        ("approved", "lead", "retire", {"status": "rejected"}),
        ("approved", "researcher", "recall", {"status": "returned"}),
        ("rejected", "lead", "reopen", {"status": "draft"}),
        ("disputed", "lead", "settle", {"status": "approved"}),
        ("reviewed", "lead", "assign", {"lane": Item.Lane.ASSIGNEE}),
        ("approved", "editor", "move", {"status": "approved"}),
    ],
)
def test_each_action_is_undone_from_its_message_and_the_history_shows_both(
    study, staff, member, item, status, role, action, change
):
    boats = topics_named(study, ["Boats"])["Boats"]
    before, browser = state(brought_to(status, item, staff)), member(role)
    assert f"{item.pk}/{action}/" in browser.read(item).text
    fields = {
        "reason": "<b>Why</b>",
        "decision": "approve",
        "to": staff.editor2.pk,
        "topic": boats.pk,
    }
    done = browser.act(item, action, **fields)
    assert before != state(item)
    assert state(item).items() >= change.items()
    assert "<b>Why" not in done.text
    for _ in range(2):
        page = browser.undo(done)
        assert state(item) == before
        assert [line[1:] for line in story(page) if line[2]] == [(role, role)]


def test_the_page_says_who_is_next_and_who_can_do_the_rest(staff, member, item):
    brought_to("reviewed", item, staff)
    own, other, outsider = (
        member(role).read(item).text for role in ("editor", "editor2", "governance")
    )
    assert "Any editor other than you." in own
    assert "Any editor other than editor, and that can be you." in other
    assert "A lead (lead) can assign it or reject it outright." in own
    assert "An editor or a subject expert can review it." in outsider
    assert "Only editor or a lead can undo this." in other
    assert f"{item.pk}/retire/" not in own
    assert member("editor").act(item, "retire", reason="No.").status_code == 403


def test_a_refusal_changes_nothing_and_keeps_the_reason(staff, member, item):
    lead = member("lead")
    assert "Say why." in lead.act(item, "retire", reason=" ").text
    decisions.revise(
        revision=item.revision, wording=replace(item.revision.wording, text="New."), by=staff.editor
    )
    page = lead.act(item, "retire", reason="Long thought out.", revision=1)
    assert "reworded while you had it open" in page.text
    assert "Long thought out.</textarea>" in page.text
    assert state(item)["status"] == "draft"


def test_the_timeline_runs_from_the_import_and_keeps_an_undone_wording(staff, member, item):
    first = item.revision
    for text in ("A slip.", "The harbour should open on Mondays."):
        decisions.revise(revision=first, wording=replace(first.wording, text=text), by=staff.expert)
        if text == "A slip.":
            undo.undo(step=item.steps.get(), by=staff.lead)
    item.refresh_from_db()
    decisions.comment(revision=item.revision, text="Better.", by=staff.editor)
    page = member("researcher").read(item)
    assert story(page) == [
        ("Imported from items-0.csv", "editor", None),
        ("Reworded", "expert", "lead"),
        ("Reworded", "expert", None),
        ("Commented", "editor", None),
    ]
    changed = page.context["timeline"][2].changes["Wording"]
    assert [(each.removed, each.added) for each in changed if each.added] == [
        ("Sundays", "Mondays")
    ]
    assert [each.revision.number for each in page.context["chapters"]] == [1, 3]


def test_decisions_from_before_steps_were_stored_are_in_the_timeline(staff, member, item):
    edit = replace(item.revision.wording, text="New.")
    decisions.approve(revision=item.revision, wording=edit, by=staff.editor)
    item.steps.all().delete()
    page = member("lead").read(item)
    assert [what for what, *_ in story(page)][1:] == ["Reworded", "Approved"]
    assert page.context["undoable"] is None


def test_no_blind_rating_is_in_the_timeline(study, staff, member, item, add_items):
    add_items(value_row("V2"))
    editors = (staff.editor, staff.editor2)
    sample = samples.draw(study=study, size=2, editors=editors, seed=1, by=staff.lead)
    before = story(member("editor2").read(item))
    samples.rate(pick=sample.picks.get(revision__item=item), verdict="reject", by=staff.editor)
    assert story(member("editor2").read(item)) == before
    assert story(member("lead").read(item)) == [*before, ("Drawn for blind rating", "None", None)]


def test_a_longer_history_takes_no_more_queries(staff, member, item):
    lead = member("lead")

    def queries():
        lead.act(item, "retire", reason="No.")
        lead.act(item, "reopen")
        with CaptureQueriesContext(connection) as made:
            lead.read(item)
        return len(made)

    assert queries() == queries()


def test_the_api_takes_the_same_actions(staff, item):
    brought_to("disputed", item, staff)
    lead, said = Script(staff.lead), {"revision": 1, "comment": "Why."}
    at = f"items/{item.pk}"
    assert lead.twice(f"{at}/settle/", said | {"decision": "approve"})["status"] == "approved"
    assert lead.twice(f"{at}/recall/", said)["status"] == "returned"
    lead.call(f"{at}/retire/", said | {"revision": 2}, expect=409)
    assert lead.twice(f"{at}/retire/", said)["status"] == "rejected"
    assert lead.twice(f"{at}/reopen/", {"revision": 1})["status"] == "draft"
    assert item.steps.filter(by=staff.lead).count() == 4


def test_a_lead_retires_an_item_and_undoes_it_on_a_phone(staff, item, open_as):
    brought_to("approved", item, staff)
    page = open_as(staff.lead, item.get_absolute_url(), PHONE)
    page.get_by_text("Retire it from the survey").click()
    page.get_by_label("Why it should go").press_sequentially("bad")
    page.get_by_role("button", name="Retire", exact=True).click()
    page.locator("[data-undo] button").click()
    expect(page.locator(".timeline .undone")).to_contain_text("bad")
    assert_usable(page)
    assert state(item)["status"] == "approved"
