"""Only a lead ends a dispute, by whichever way an editor comes at the item."""

from dataclasses import replace

import pytest

from items.bank.imports import import_items
from items.editor.services import compose
from items.kinds import KINDS
from items.review import decisions, lead_actions
from items.review.decisions import Decision, Notes
from items.review.undo import undo
from studies.errors import Refused
from tests.civiq.api.callers import Script
from tests.fixtures.study import value_row, write_rows
from tests.items.review.test_screen import form_of

WHY = Notes("Two themes.")


def dispute(item, staff):
    decisions.approve(revision=item.revision, by=staff.editor)
    return decisions.reject(revision=item.revision, notes=WHY, by=staff.editor2)


def with_full_stop(item):
    return replace(item.revision.wording, text=f"{item.revision.text}.")


@pytest.fixture
def item(add_items, staff):
    return dispute(add_items(value_row("V1", "Start"))[0], staff)


def stands(item):
    item.refresh_from_db()
    return (item.status, item.revision.number) == ("disputed", 1)


def test_no_page_lets_an_editor_reword_it(client, item, staff):
    for editor in (staff.editor, staff.editor2):
        client.force_login(editor)
        for more in ({"action": "revise"}, {"action": "revise", "in_queue": 1}, {}):
            refused = client.post(*form_of(item, text="Start.", **more))
            assert (refused.status_code, "the lead" in refused.text) == (409, True)
    assert stands(item)


def test_the_api_refuses_a_rewording_and_shows_a_step_with_its_undoing(item, staff):
    first, second, at = Script(staff.editor), Script(staff.editor2), f"items/{item.pk}/"
    refused = first.call(f"{at}revise/", {"revision": 1, "text": "Start."}, 409)
    assert "only the lead" in refused["detail"]
    approval, objection = ({"step": each["id"]} for each in first.call(f"{at}steps/")["results"])
    assert "since been rejected" in first.call(f"{at}undo/", approval, 409)["detail"]
    first.call(f"{at}undo/", {"step": objection["step"] + 1}, 400)
    assert stands(item)
    # Whoever objected may take that back, and the item then still needs its second approval.
    assert second.twice(f"{at}undo/", objection)["status"] == "reviewed"
    shown = [(each["action"], each["undone_by"]) for each in first.call(f"{at}steps/")["results"]]
    assert shown == [("approve", None), ("reject", "editor2")]
    assert len(first.call(f"{at}reviews/")["results"]) == 1


def test_no_import_but_a_leads_rewords_it(study, item, staff, tmp_path):
    path = write_rows(tmp_path / "stop.csv", [value_row("V2"), value_row("V1", "Start.")])
    for by in (staff.editor, None):
        with pytest.raises(Refused, match="V1 is in dispute"):
            import_items(study=study, path=path, by=by, revise=True)
    assert (stands(item), study.items.count()) == (True, 1)
    assert import_items(study=study, path=path, by=staff.lead, revise=True).revised == 1


def test_rewording_its_twin_leaves_a_check_with_the_lead(study, add_items, staff):
    (twin,) = add_items(value_row("V1"), approved=True)
    kind, wording = KINDS["consistency"], with_full_stop(twin)
    check = compose(study=study, kind=kind, wording=wording, twin=twin, by=staff.editor)
    dispute(check, staff)
    decisions.revise(revision=twin.revision, wording=wording, by=staff.editor)
    assert (stands(check), check.first_editor) == (True, None)


def test_an_editor_undoes_neither_the_objection_of_another_nor_the_leads_word(item, staff):
    for step in item.steps.all():
        with pytest.raises(Refused):
            undo(step=step, by=staff.editor)
    lead_actions.settle(
        revision=item.revision, decision=Decision.APPROVE, comment="So.", by=staff.lead
    )
    for step in item.steps.all():
        with pytest.raises(Refused):
            undo(step=step, by=staff.editor2)
    undo(step=item.steps.latest("pk"), by=staff.lead)
    assert stands(item)


def test_saving_a_draft_is_no_way_round_the_editor_who_sent_it_back(add_items, staff):
    (item,) = add_items(value_row("V1"))
    decisions.approve(revision=item.revision, by=staff.editor)
    decisions.send_back(revision=item.revision, notes=WHY, by=staff.editor2)
    item = decisions.revise(revision=item.revision, wording=with_full_stop(item), by=staff.editor)
    item = decisions.approve(revision=item.revision, by=staff.editor)
    assert (item.status, item.assignee) == ("confirming", staff.editor2)
