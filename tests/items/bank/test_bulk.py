import pytest
from django.core.exceptions import PermissionDenied

from items import quotas
from items.bank import bulk_actions
from items.bank.bulk_actions import Outcome
from items.page import batches
from items.review import decisions
from studies.accounts import staff as staffing
from studies.models import Role
from tests.fixtures.study import new_study, value_row
from tests.items.bank.conftest import BANK


@pytest.fixture
def act(lead):
    """Choose items on the bank's page, confirm, and give what the bank then says."""

    def run(action, query, **typed):
        address = f"{BANK}{action}/?{query}"
        form = lead.get(address).context["form"]
        reply = lead.post(address, form.initial | typed, follow=True)
        return " ".join(map(str, reply.context["messages"]))

    return run


def ticked(*items):
    return "&".join(f"ticked={item.pk}" for item in items)


def test_moving_keeps_both_topics_quotas_right(study, staff, add_items):
    (approved,) = add_items(value_row("approved", topic="Old"), approved=True)
    _, _, loose = add_items(
        value_row("old", topic="Old"), value_row("new", topic="New"), value_row("loose")
    )
    study.topics.update(quota=1)
    quotas.refresh(study.topics.get(name="Old"))

    def held_after_moving(item, topic):
        assert bulk_actions.move(
            study=study, item_ids=[item.pk], topic=topic, by=staff.editor
        ).changed
        return set(study.items.filter(is_held=True).values_list("code", flat=True))

    assert held_after_moving(loose, "old") == {"old", "loose"}
    assert held_after_moving(approved, "New") == {"new"}
    assert held_after_moving(study.items.get(code="new"), "Made on the spot") == set()
    assert study.items.get(code="approved").status == "approved"


def test_assigning_says_how_many_changed_and_how_many_could_not(study, staff, add_items, act):
    add_items(value_row("V1"), approved=True)
    own, *_ = add_items(value_row("V2"), value_row("V3"), value_row("V4"))
    decisions.approve(revision=own.revision, by=staff.editor)
    said = act("assign", "scope=all", to=staff.editor.pk)
    assert said.startswith("Changed who reviews 2 items. Could not change 2: only items in review")
    assert study.items.filter(assignee=staff.editor).count() == 2
    assert act("assign", "scope=all&assignee=editor") == "Changed who reviews 2 items."
    assert not study.items.exclude(assignee=None).exists()


def test_rejecting_needs_a_reason_and_reopening_starts_afresh(study, add_items, lead, act):
    first, second, _ = add_items(*(value_row(f"V{n}") for n in range(3)), approved=True)
    refused = lead.post(f"{BANK}reject/", {"item_ids": first.pk, "reason": " "})
    assert list(refused.context["form"].errors) == ["reason"]
    assert "1 of them has passed both rounds" in refused.text
    assert act("reject", ticked(first, second), reason="Out of date.") == "Rejected 2 items."
    assert first.revision.reviews.latest("pk").comment == "Out of date."
    assert act("reopen", "scope=all").startswith("Reopened 2 items. Could not change 1")
    assert list(study.items.order_by("pk").values_list("status", flat=True)) == [
        "draft",
        "draft",
        "approved",
    ]


def test_an_action_sent_twice_changes_nothing_more(study, staff, add_items, monkeypatch):
    monkeypatch.setattr(bulk_actions, "_PER_TRANSACTION", 2)
    items = add_items(*(value_row(f"V{n}") for n in range(3)))
    chosen = {"study": study, "item_ids": [item.pk for item in items], "by": staff.lead}
    for action, more in [
        (bulk_actions.move, {"topic": "Trade"}),
        (bulk_actions.assign, {"to": staff.editor}),
        (bulk_actions.reject, {"reason": "No."}),
        (bulk_actions.reopen, {}),
    ]:
        assert action(**chosen, **more) == Outcome(3, 0)
        entries = study.audit_trail.count()
        assert action(**chosen, **more) == Outcome(0, 3)
        assert study.audit_trail.count() == entries
        with pytest.raises(PermissionDenied):
            action(**chosen | {"by": staff.researcher}, **more)


def test_only_the_items_that_were_counted_change(study, add_items, lead):
    add_items(value_row("V1"), value_row("V2", "Other words."))
    address = f"{BANK}reject/?scope=all&q=harbour"
    form = lead.get(address).context["form"]
    add_items(value_row("V3"))
    assert lead.post(address, form.initial | {"reason": "No."}).url == f"{BANK}?q=harbour"
    assert study.items.get(status="rejected").code == "V1"


def test_another_studys_items_are_left_alone(study, add_items, client):
    (item,) = add_items(value_row("V1"))
    client.force_login(staffing.add(study=new_study("other"), username="o", roles=Role, by=None))
    for action in ("move", "reject"):
        typed = {"item_ids": item.pk, "reason": "No.", "topic": "Theirs"}
        reply = client.post(f"/studies/other/items/{action}/", typed, follow=True)
        assert " 0 items." in reply.text
    assert study.items.filter(status="draft", topic=None).exists()


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("scope=all", "at most 1,000 items"),
        ("scope=ticked", "No item is chosen"),
        ("scope=all&topic=Misspelt", "No item is chosen"),
    ],
)
def test_too_many_or_no_items_are_refused(load, lead, query, message):
    load(
        *(
            value_row(f"V{n}")
            for n in range(bulk_actions.MOST_ITEMS + 1 if "1,000" in message else 1)
        )
    )
    assert message in lead.get(f"{BANK}reject/?{query}", follow=True).text


def test_many_items_at_once_keep_each_topics_quota_right(study, staff, add_items):
    rows = (value_row(f"V{n}", f"Claim {n}.", topic=f"Topic {n % 2}") for n in range(6))
    items = add_items(*rows)
    study.topics.update(quota=1)
    for item in items[:2]:
        for editor in (staff.editor, staff.editor2):
            decisions.approve(revision=item.revision, by=editor)

    def state():
        live = set(study.tallies.filter(is_live=True).values_list("item__code", flat=True))
        return live, set(study.items.filter(is_held=True).values_list("code", flat=True))

    before = state()
    assert before == ({"V0", "V1"}, {"V2", "V3", "V4", "V5"})
    bulk_actions.reject(
        study=study, item_ids=[items[n].pk for n in (0, 3)], reason="No.", by=staff.lead
    )
    assert state() == ({"V1"}, {"V5"})
    batches.undo(batch=study.batches.get(), by=staff.lead)
    assert state() == before
