import random
from contextlib import suppress
from dataclasses import replace

import pytest
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError

from items.editor.services import compose
from items.kinds import KINDS
from items.models import Item
from items.review import decisions, lead_actions, queue
from items.review.decisions import Decision, Notes, Stale
from studies.errors import Refused
from tests.fixtures.study import knowledge_row, value_row

WHY = Notes("Two themes.", ("One theme",))


@pytest.fixture
def item(add_items):
    return add_items(value_row("V1"))[0]


def reworded(item, text="New."):
    return replace(item.revision.wording, text=text)


def test_one_editor_cannot_give_both_approvals(item, staff):
    for _ in range(2):
        assert decisions.approve(revision=item.revision, by=staff.editor).status == "reviewed"
    assert decisions.approve(revision=item.revision, by=staff.editor2).status == "approved"
    assert item.revision.reviews.count() == 2


def test_several_items_are_approved_together_or_not_at_all(add_items, study, staff):
    revisions = [item.revision for item in add_items(value_row("V1"), value_row("V2"))]
    with pytest.raises(PermissionDenied):
        decisions.approve_each(study=study, revisions=revisions, by=staff.field)
    for _ in range(2):
        decisions.approve_each(study=study, revisions=revisions, by=staff.editor)
    assert [revision.reviews.count() for revision in revisions] == [1, 1]

    decisions.revise(revision=revisions[1], wording=reworded(revisions[1].item), by=staff.editor)
    with pytest.raises(Stale):
        decisions.approve_each(study=study, revisions=revisions, by=staff.editor2)
    current = [item.revision for item in study.items.all()]
    assert set(study.items.values_list("status", flat=True)) == {"reviewed", "draft"}
    decisions.approve_each(study=study, revisions=current, by=staff.editor2)
    assert dict(study.items.values_list("code", "status")) == {"V1": "approved", "V2": "reviewed"}


@pytest.mark.parametrize(
    ("decision", "action"),
    [
        (Decision.APPROVE, "item.approved"),
        (Decision.REJECT, "item.rejected"),
        (Decision.SEND_BACK, "item.sent_back"),
    ],
)
def test_rewording_a_label_leaves_the_audit_trail_alone(item, staff, monkeypatch, decision, action):
    monkeypatch.setattr(decision, "_label_", "Other words")
    decisions.record(item, decision, by=staff.editor, notes=WHY)
    assert decision.label == "Other words"
    assert item.study.audit_trail.latest("pk").action == action


def test_the_database_refuses_an_approval_by_one_editor(item, staff):
    with pytest.raises(IntegrityError):
        Item.objects.update(
            status="approved",
            approved_revision=item.revision,
            first_editor=staff.editor,
            second_editor=staff.editor,
        )


def test_only_editors_approve(item, staff):
    with pytest.raises(PermissionDenied):
        decisions.approve(revision=item.revision, by=staff.lead)


def test_a_second_round_edit_goes_back_to_the_first_editor(study, item, staff):
    decisions.approve(revision=item.revision, by=staff.editor)
    for _ in range(2):
        edited = decisions.approve(revision=item.revision, wording=reworded(item), by=staff.editor2)
    assert (edited.status, edited.revision.number) == ("confirming", 2)
    assert queue.draw(study=study, editor=staff.expert) is None
    assert queue.draw(study=study, editor=staff.editor) == item
    confirmed = decisions.approve(revision=edited.revision, by=staff.editor)
    assert (confirmed.status, confirmed.approved_revision.text) == ("approved", "New.")


def test_a_knowledge_item_needs_an_expert_on_its_final_wording(study, add_items, staff):
    (item,) = add_items(knowledge_row("K1"))
    decisions.approve(revision=item.revision, by=staff.expert)
    item = decisions.approve(revision=item.revision, wording=reworded(item), by=staff.editor)
    with pytest.raises(Refused, match="subject expert"):
        decisions.approve(revision=item.revision, by=staff.editor2)
    assert decisions.approve(revision=item.revision, by=staff.expert).status == "approved"


def test_editing_an_approved_item_makes_a_revision_that_needs_review(add_items, staff):
    (item,) = add_items(value_row("V1"), approved=True)
    edited = decisions.approve(revision=item.revision, wording=reworded(item), by=staff.editor)
    assert (edited.status, edited.revision.number) == ("reviewed", 2)
    assert edited.approved_revision == item.revision


@pytest.mark.parametrize("decide", [decisions.approve, decisions.reject, decisions.send_back])
def test_a_decision_on_an_outdated_wording_is_refused(item, staff, decide):
    decisions.revise(revision=item.revision, wording=reworded(item), by=staff.editor)
    with pytest.raises(Stale, match="editor reworded"):
        decide(revision=item.revision, by=staff.editor2, notes=Notes("Why."))


def test_rejecting_needs_a_reason_and_approving_a_clean_checklist(item, staff):
    with pytest.raises(Refused, match="Say why"):
        decisions.reject(revision=item.revision, notes=Notes(), by=staff.editor)
    with pytest.raises(Refused, match="One theme"):
        decisions.approve(revision=item.revision, notes=WHY, by=staff.editor)


@pytest.mark.parametrize(
    ("decision", "status"),
    [
        (Decision.APPROVE, "approved"),
        (Decision.REJECT, "rejected"),
        (Decision.SEND_BACK, "returned"),
    ],
)
def test_the_lead_settles_a_disagreement(item, staff, decision, status):
    decisions.approve(revision=item.revision, by=staff.editor)
    assert (
        decisions.reject(revision=item.revision, notes=WHY, by=staff.editor2).status == "disputed"
    )
    for _ in range(2):
        settled = lead_actions.settle(
            revision=item.revision, decision=decision, comment="So.", by=staff.lead
        )
    assert (settled.status, item.revision.reviews.count()) == (status, 3)


def test_the_lead_cannot_stand_in_for_an_expert(add_items, staff):
    (item,) = add_items(knowledge_row("K1"))
    decisions.approve(revision=item.revision, by=staff.editor)
    decisions.reject(revision=item.revision, notes=Notes("Wrong key."), by=staff.expert)
    with pytest.raises(Refused, match="No subject expert"):
        lead_actions.settle(
            revision=item.revision, decision=Decision.APPROVE, comment="So.", by=staff.lead
        )


def test_an_item_sent_back_returns_mended_or_goes_to_the_lead(add_items, staff):
    mended, upheld = add_items(value_row("V1"), value_row("V2"))
    for item in (mended, upheld):
        decisions.approve(revision=item.revision, by=staff.editor)
        sent = decisions.send_back(revision=item.revision, notes=WHY, by=staff.editor2)
        assert (sent.status, sent.assignee, sent.first_editor) == ("returned", staff.editor, None)
    mended = decisions.approve(revision=mended.revision, wording=reworded(mended), by=staff.editor)
    assert (mended.status, mended.assignee) == ("confirming", staff.editor2)
    assert decisions.approve(revision=upheld.revision, by=staff.editor).status == "disputed"


def test_rewording_a_twin_reopens_its_consistency_check(study, add_items, staff):
    (twin,) = add_items(value_row("V1"), approved=True)
    pair = compose(
        study=study, kind=KINDS["consistency"], wording=reworded(twin), twin=twin, by=staff.editor
    )
    for editor in (staff.editor, staff.editor2):
        decisions.approve(revision=pair.revision, by=editor)
    decisions.revise(revision=twin.revision, wording=reworded(twin, "Other."), by=staff.editor)
    pair.refresh_from_db()
    assert (pair.status, pair.first_editor) == ("draft", None)


@pytest.mark.parametrize("seed", range(4))
def test_no_sequence_of_actions_approves_without_two_people(add_items, staff, seed):
    rng, approvals = random.Random(seed), 0
    items = add_items(value_row("V1"), knowledge_row("K1"))
    for step in range(150):
        item = Item.objects.get(pk=rng.choice(items).pk)
        seen = {"revision": rng.choice([item.revision] * 5 + list(item.revisions.all())[-2:])}
        by = rng.choice([staff.editor, staff.editor2, staff.expert])
        act, more = rng.choice(
            [(decisions.approve, seen | {"by": by})] * 5
            + [
                (decisions.approve, seen | {"by": by, "wording": reworded(item, f"Try {step}.")}),
                (decisions.reject, seen | {"by": by, "notes": WHY}),
                (decisions.send_back, seen | {"by": by, "notes": WHY}),
                (lead_actions.reopen, {"item": item, "by": staff.lead}),
            ]
            + [
                (lead_actions.settle, seen | {"by": staff.lead, "decision": each, "comment": "So."})
                for each in Decision
            ]
        )
        with suppress(Refused):
            act(**more)
        item.refresh_from_db()
        assert (item.lane != Item.Lane.NOBODY) == (item.status in Item.IN_REVIEW)
        if item.status == "approved":
            approvals += 1
            given = item.revision.reviews.filter(decision="approve")
            assert len({review.editor for review in given}) >= 2
            assert item.kind == "value" or given.filter(as_expert=True).exists()
    assert approvals
