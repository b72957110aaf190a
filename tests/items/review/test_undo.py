"""Undoing puts an item back as it was, and stops once anyone has answered or built on it."""

import random
import re
from contextlib import suppress
from dataclasses import replace

import pytest
from django.core.exceptions import PermissionDenied

from items.bank.imports import import_items
from items.editor.services import compose
from items.kinds import KINDS
from items.models import Item
from items.oversight import samples, throughput
from items.oversight.models import Rating
from items.review import decisions, lead_actions, queue, steps
from items.review.decisions import Decision, Notes
from items.review.models import Review, Step
from items.review.undo import undo
from items.translations.models import Translation
from studies.accounts import staff as staffing
from studies.errors import Refused
from studies.models import Role
from surveys.models import Answer, Spare
from surveys.quality import study_flags
from tests.fixtures.study import knowledge_row, value_row, write_rows

WHY = Notes("Two themes.")


@pytest.fixture
def item(add_items):
    return add_items(value_row("V1", "Start."))[0]


def reworded(item, text="New."):
    return replace(item.revision.wording, text=text)


def last(item):
    return item.steps.latest("pk")


def state(study):
    """Return all that review decides about each item, and which wordings are in the field."""
    items = study.items.order_by("pk").values_list(*steps.STATE, "lane", "is_held")
    live = study.tallies.filter(is_live=True).values_list("revision", flat=True)
    return list(items), sorted(live), sorted(Review.objects.values_list("pk", flat=True))


def approve_twice(item, staff):
    for editor in (staff.editor, staff.editor2):
        item = decisions.approve(revision=item.revision, by=editor)
    return item


def new_check(twin, staff):
    kind, wording = KINDS["consistency"], reworded(twin, "Again.")
    return compose(study=twin.study, kind=kind, wording=wording, twin=twin, by=staff.editor)


def test_a_wrong_approval_leaves_the_survey_and_the_counts_but_not_the_record(study, item, staff):
    approve_twice(item, staff)
    step = last(item)
    for _ in range(2):
        item = undo(step=step, by=staff.editor2)
    assert (item.status, item.approved_revision, item.second_editor) == ("reviewed", None, None)
    assert not study.tallies.filter(is_live=True).exists()
    assert queue.draw(study=study, editor=staff.editor2) == item
    assert list(throughput.rates(study).by_editor) == ["editor"]
    assert (Review.with_undone.count(), last(item).undone_by) == (2, staff.editor2)
    trail = study.audit_trail.filter(subject="V1").order_by("pk").values_list("action", flat=True)
    assert list(trail) == ["item.approved", "item.approved", "item.undone"]


def test_a_replayed_undo_leaves_the_next_decision_alone(item, staff):
    decisions.approve(revision=item.revision, by=staff.editor)
    undo(step=(step := last(item)), by=staff.editor)
    decisions.reject(revision=item.revision, notes=WHY, by=staff.editor)
    assert undo(step=step, by=staff.editor).status == "rejected"


def test_only_its_maker_or_a_lead_undoes_a_step(study, item, staff):
    decisions.approve(revision=item.revision, by=staff.editor)
    with pytest.raises(Refused, match="Only editor or a lead"):
        undo(step=last(item), by=staff.editor2)
    staffing.set_roles(study=study, user=staff.editor, roles=[Role.RESEARCHER], by=staff.lead)
    with pytest.raises(Refused, match="no longer have the role"):
        undo(step=last(item), by=staff.editor)
    with pytest.raises(PermissionDenied):
        undo(step=last(item), by=staff.field)
    assert undo(step=last(item), by=staff.lead).status == "draft"


def test_a_later_review_stops_an_undo_and_a_skip_does_not(study, item, staff):
    decisions.approve(revision=item.revision, by=staff.editor)
    first = last(item)
    queue.skip(item=item, by=staff.expert)
    decisions.send_back(revision=item.revision, notes=WHY, by=staff.editor2)
    for by in (staff.editor, staff.lead):
        with pytest.raises(Refused, match="V1 has since been sent back by editor2"):
            undo(step=first, by=by)
    undo(step=last(item), by=staff.editor2)
    assert undo(step=first, by=staff.editor).status == "draft"


def test_an_undone_skip_is_back_in_the_queue(study, item, staff):
    for _ in range(2):
        queue.skip(item=item, by=staff.editor)
    assert queue.draw(study=study, editor=staff.editor) is None
    undo(step=item.steps.get(), by=staff.editor)
    assert queue.draw(study=study, editor=staff.editor) == item


def test_a_translation_stops_an_undo(item, staff):
    approve_twice(item, staff)
    Translation.objects.create(revision=item.revision, language="es", text="Sí.", options=[])
    with pytest.raises(Refused, match="translated"):
        undo(step=last(item), by=staff.editor2)


def test_a_block_on_a_phone_stops_an_undo_and_is_still_saved(study, staff, new_phone):
    phone = new_phone()
    asked = Answer.objects.first().item
    with pytest.raises(Refused, match="have it on their phones"):
        undo(step=last(asked), by=staff.lead)
    assert phone.finish().status_code == 302
    unasked = study.items.filter(answers=None).first()
    assert undo(step=last(unasked), by=staff.expert).status == "reviewed"


def test_a_block_dealt_ahead_stops_an_undo(study, staff, new_phone, add_items):
    phone = new_phone()
    (late,) = add_items(value_row("V9"), approved=True)
    owner = re.search(r'data-owner="(\w*)"', phone.get(phone.home).text)[1]
    phone.post(f"{phone.home}pack/", {"owner": owner})
    assert any(late.revision.pk in spare.revision_ids for spare in Spare.objects.all())
    assert not late.answers.exists()
    with pytest.raises(Refused, match="have it on their phones"):
        undo(step=last(late), by=staff.expert)


def test_an_answer_that_was_never_dealt_stops_an_undo(study, staff, new_phone):
    new_phone()
    study.tallies.update(turn=0.5)  # as after an import of answers
    with pytest.raises(Refused, match="respondents have answered"):
        undo(step=last(Answer.objects.first().item), by=staff.expert)


def test_undoing_a_rewording_makes_the_earlier_answers_count_again(study, staff, new_phone):
    new_phone()
    item, before = Answer.objects.first().item, state(study)
    decisions.approve(revision=item.revision, wording=reworded(item), by=staff.editor2)
    undo(step=last(item), by=staff.editor2)
    assert state(study) == before
    again = decisions.revise(revision=item.revision, wording=reworded(item), by=staff.editor2)
    assert again.revision.number == 3


def test_answers_from_before_a_recall_do_not_stop_the_undo_of_a_new_approval(staff, new_phone):
    new_phone()
    item = Answer.objects.filter(item__kind="value").first().item
    lead_actions.recall(revision=item.revision, evidence="Unclear.", by=staff.researcher)
    approve_twice(item, staff)
    undone = undo(step=last(item), by=staff.editor2)
    assert (undone.status, undone.approved_revision) == ("reviewed", item.revision)


def test_an_import_goes_on_from_the_wording_that_an_undo_restored(study, item, staff, tmp_path):
    decisions.revise(revision=item.revision, wording=reworded(item), by=staff.editor)
    undo(step=last(item), by=staff.editor)
    path = write_rows(tmp_path / "again.csv", [value_row("V1", "New.")])
    assert import_items(study=study, path=path, by=staff.editor, revise=True).revised == 1
    assert study.items.get().revision.text == "New."


def test_a_check_follows_its_twin_back(study, item, staff):
    check = approve_twice(new_check(approve_twice(item, staff), staff), staff)
    before = state(study)
    decisions.revise(revision=item.revision, wording=reworded(item), by=staff.editor)
    with pytest.raises(Refused, match="followed from a change to V1"):
        undo(step=last(check), by=staff.lead)
    decisions.approve(revision=check.revision, by=staff.expert)
    with pytest.raises(Refused, match="a consistency check of V1"):
        undo(step=last(item), by=staff.editor)
    undo(step=last(check), by=staff.expert)
    undo(step=last(item), by=staff.editor)
    assert state(study) == before


def test_a_check_is_compared_with_the_wording_that_an_undo_restored(study, item, staff):
    decisions.revise(revision=item.revision, wording=reworded(item), by=staff.editor)
    twin = approve_twice(undo(step=last(item), by=staff.editor), staff)
    check = approve_twice(new_check(twin, staff), staff)
    assert study_flags._approved_pairs(study) == [(check.revision.pk, item.revision.pk, False)]


def test_a_check_does_not_regain_approvals_that_were_for_another_twin(item, staff):
    check = approve_twice(new_check(item, staff), staff)
    lead_actions.retire(item=check, reason="Enough.", by=staff.lead)
    decisions.revise(revision=item.revision, wording=reworded(item), by=staff.editor)
    with pytest.raises(Refused, match=r"twin .* has since been reworded"):
        undo(step=last(check), by=staff.lead)


def test_an_undo_changes_no_blind_rating(study, add_items, staff):
    item, _ = add_items(value_row("V1"), value_row("V2"))
    edited = decisions.approve(revision=item.revision, wording=reworded(item), by=staff.editor)
    editors = [staff.editor, staff.editor2]
    sample = samples.draw(study=study, size=2, editors=editors, seed=1, by=staff.lead)
    for pick in sample.picks.all():
        samples.rate(pick=pick, verdict="keep", by=staff.editor)
    undo(step=last(item), by=staff.editor)
    pick = sample.picks.get(revision=edited.revision)
    with pytest.raises(Refused, match="your ratings stand"):
        samples.rate(pick=pick, verdict="reject", by=staff.editor)
    assert list(Rating.objects.values_list("verdict", flat=True)) == ["keep", "keep"]


def random_action(rng, item, staff, text):
    by = rng.choice([staff.editor, staff.editor2, staff.expert])
    seen, lead = {"revision": item.revision}, {"by": staff.lead}
    wording = reworded(item, text)
    return rng.choice(
        [(decisions.approve, seen | {"by": by})] * 8
        + [
            (decisions.approve, seen | {"by": by, "wording": wording}),
            (decisions.revise, seen | {"by": rng.choice([by, staff.lead]), "wording": wording}),
            (decisions.reject, seen | {"by": by, "notes": WHY}),
            (decisions.send_back, seen | {"by": by, "notes": WHY}),
            (queue.skip, {"item": item, "by": by}),
            (lead_actions.assign, lead | {"item": item, "to": by}),
            (lead_actions.retire, lead | {"item": item, "reason": text}),
            (lead_actions.recall, seen | lead | {"evidence": text}),
            (lead_actions.reopen, lead | {"item": item}),
        ]
        + [(lead_actions.settle, seen | lead | {"decision": d, "comment": text}) for d in Decision]
    )


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 10))]
)
def test_random_decisions_and_undos_keep_the_rules_and_unwind_to_the_start(
    study, add_items, staff, seed
):
    rng, undone = random.Random(seed), 0
    twin, _ = add_items(value_row("V1"), knowledge_row("K1"))
    new_check(twin, staff)
    start, rows_before = state(study), {}
    for turn in range(90):
        items = list(study.items.order_by("pk"))
        item = rng.choice(items)
        place, row = items.index(item), state(study)[0]
        recent = list(item.steps.order_by("-pk")[:3])
        if recent and rng.random() < 0.3:
            step = rng.choice(recent)
            by = rng.choice([step.by, step.by, staff.lead, staff.editor])
            try:
                undo(step=step, by=by)
            except Refused:
                assert state(study)[0] == row
            else:
                if step.is_undone or step.action == Step.Action.SKIP:
                    assert state(study)[0] == row
                else:
                    undone += 1
                    assert by in (step.by, staff.lead)
                    assert state(study)[0][place] == rows_before[step.pk][place]
        else:
            act, given = random_action(rng, item, staff, f"Try {turn}.")
            with suppress(Refused):
                act(**given)
            by = given["by"]
            for pk in Step.objects.exclude(pk__in=rows_before).values_list("pk", flat=True):
                rows_before[pk] = row
            for was, now in zip(items, study.items.order_by("pk"), strict=True):
                assert by == staff.lead or was.status != "disputed" or now.status == "disputed"
        for each in study.items.filter(status=Item.Status.APPROVED):
            given = each.revision.reviews.filter(decision="approve")
            assert {each.first_editor, each.second_editor} <= {review.editor for review in given}
            assert each.kind != "knowledge" or given.filter(as_expert=True).exists()
        approved = study.items.filter(status="approved").values_list("current_revision", flat=True)
        assert state(study)[1] == sorted(approved)
    assert undone
    for step in steps.standing().filter(cause=None).order_by("-pk"):
        undo(step=step, by=staff.lead)
    assert state(study) == start
