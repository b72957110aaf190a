from django.utils import timezone

from items import quotas
from items.review import decisions, lead_actions, queue
from items.review.decisions import Notes
from items.review.models import Claim
from tests.fixtures.study import knowledge_row, value_row


def drawn(study, editor):
    item = queue.draw(study=study, editor=editor)
    return item and item.code


def test_editors_get_different_items_until_a_claim_lapses(study, staff, add_items):
    add_items(value_row("V1"), value_row("V2"))
    assert [drawn(study, each) for each in (staff.editor, staff.editor2)] == ["V1", "V2"]
    assert drawn(study, staff.editor) == "V1"
    assert drawn(study, staff.expert) is None
    Claim.objects.filter(editor=staff.editor).update(until=timezone.now())
    assert drawn(study, staff.expert) == "V1"


def test_the_second_round_comes_first_and_experts_get_what_needs_them(study, staff, add_items):
    _, value, knowledge = add_items(value_row("V1"), value_row("V2"), knowledge_row("K1"))
    for item in (value, knowledge):
        decisions.approve(revision=item.revision, by=staff.editor)
    editors = (staff.editor, staff.editor2, staff.expert)
    assert [drawn(study, each) for each in editors] == ["V1", "V2", "K1"]


def test_a_skipped_item_goes_to_others(study, staff, add_items):
    first, _ = add_items(value_row("V1"), value_row("V2"))
    drawn(study, staff.editor)
    queue.skip(item=first, by=staff.editor)
    assert [drawn(study, each) for each in (staff.editor, staff.editor2)] == ["V2", "V1"]


def test_the_queue_stops_at_a_quota_and_resumes_below_it(study, staff, add_items):
    items = add_items(*(value_row(f"V{n}", topic="Tides") for n in range(5)))
    study.topics.update(quota=2)
    quotas.refresh(study.topics.get())
    for editor in (staff.editor, staff.editor2):
        while item := queue.draw(study=study, editor=editor):
            decisions.approve(revision=item.revision, by=editor)
    statuses = study.items.order_by("pk").values_list("status", flat=True)
    assert list(statuses) == ["approved"] * 2 + ["draft"] * 3
    assert add_items(value_row("V9", topic="Tides"))[0].is_held

    lead_actions.retire(item=items[0], reason="Out of date.", by=staff.lead)
    assert drawn(study, staff.editor) == "V2"
    decisions.approve(revision=items[2].revision, by=staff.editor)
    assert drawn(study, staff.editor) is None
    decisions.reject(revision=items[2].revision, notes=Notes("No."), by=staff.editor2)
    assert drawn(study, staff.editor) == "V3"


def test_the_lead_frees_what_waits_for_one_editor(client, study, staff, add_items):
    items = add_items(value_row("V1"), value_row("V2"))
    for item, editor in zip(items, (staff.editor, staff.editor2), strict=True):
        lead_actions.assign(item=item, to=editor, by=staff.lead)
    client.force_login(staff.lead)
    client.post(f"/studies/harbour/review/disputes/release/{staff.editor.pk}/")
    assert [item.assignee for item in study.items.order_by("pk")] == [None, staff.editor2]
