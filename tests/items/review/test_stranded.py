"""Whoever leaves, or loses a role, every item in review stays in somebody's queue."""

from dataclasses import replace

import pytest

from items.review import decisions, lead_actions, queue, stranded
from items.review.decisions import Notes
from items.review.undo import undo
from studies.accounts import staff as staffing
from studies.models import Role
from tests.fixtures.study import knowledge_row, value_row


@pytest.fixture
def set_roles(study, staff):
    return lambda user, *roles: staffing.set_roles(
        study=study, user=user, roles=roles, by=staff.lead
    )


def queue_of(study, editor):
    found = []
    while item := queue.draw(study=study, editor=editor, besides=[each.pk for each in found]):
        found.append(item)
    return sorted(item.code for item in found)


def send_back(item, staff):
    decisions.approve(revision=item.revision, by=staff.editor)
    return decisions.send_back(revision=item.revision, notes=Notes("Why?"), by=staff.editor2)


@pytest.mark.parametrize("left_with", [(), (Role.RESEARCHER,)])
def test_what_waited_for_an_editor_goes_to_the_others(
    study, staff, add_items, set_roles, left_with
):
    sent, edited, assigned, _ = add_items(*(value_row(f"V{n}") for n in range(4)))
    send_back(sent, staff)
    decisions.approve(revision=edited.revision, by=staff.editor)
    wording = replace(edited.revision.wording, text="New.")
    decisions.approve(revision=edited.revision, wording=wording, by=staff.editor2)
    lead_actions.assign(item=assigned, to=staff.editor, by=staff.lead)
    assert len(queue_of(study, staff.editor)) == 4
    assert queue_of(study, staff.expert) == []
    set_roles(staff.editor, *left_with)
    assert queue_of(study, staff.expert) == ["V0", "V1", "V2", "V3"]


def test_an_editor_who_becomes_an_expert_keeps_their_items(staff, add_items, set_roles):
    item = send_back(add_items(value_row("V1"))[0], staff)
    set_roles(staff.editor, Role.EXPERT)
    item.refresh_from_db()
    assert item.assignee == staff.editor


def test_an_undo_gives_no_item_back_to_someone_who_has_left(study, staff, add_items, set_roles):
    item = send_back(add_items(value_row("V1"))[0], staff)
    lead_actions.retire(item=item, reason="No.", by=staff.lead)
    set_roles(staff.editor)
    undo(step=item.steps.latest("pk"), by=staff.lead)
    assert queue_of(study, staff.expert) == ["V1"]


def test_items_that_an_earlier_release_stranded_are_freed(study, staff, add_items):
    send_back(add_items(value_row("V1"))[0], staff)
    study.items.update(assignee=staff.field)
    stranded.free_everywhere()
    assert queue_of(study, staff.expert) == ["V1"]


def test_the_lead_is_told_when_nobody_is_left_for_a_second_round(
    client, study, staff, add_items, set_roles
):
    value, knowledge = add_items(value_row("V1"), knowledge_row("K1"))
    for item in (value, knowledge):
        decisions.approve(revision=item.revision, by=staff.editor)
    lead_actions.assign(item=knowledge, to=staff.expert, by=staff.lead)
    assert not stranded.short_of_staff(study).exists()
    set_roles(staff.expert, Role.EDITOR)
    assert list(stranded.short_of_staff(study)) == [knowledge]
    for user in (staff.expert, staff.editor2):
        set_roles(user)
    client.force_login(staff.lead)
    page = client.get("/studies/harbour/review/disputes/")
    assert page.context["short"] == {"editor": 1, "expert": 1}
    assert "no other editor" in page.text
    assert "Find a reviewer for 2 items" in client.get("/studies/harbour/").text
    staffing.add(study=study, username="editor2", roles=[Role.EXPERT], by=None)
    assert not stranded.short_of_staff(study).exists()
    assert queue_of(study, staff.editor2) == ["K1", "V1"]
