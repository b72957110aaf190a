"""What a run takes on, what it spends, and how it stops and goes on."""

import threading

import pytest

from items.drafting import plan as drafting_plan
from items.drafting import runs, tasks
from items.drafting.budget import Spending
from items.drafting.plan import Order
from items.drafting.runner import Drafter
from items.drafting.units import Ledger, Untaken
from items.topics.models import Topic
from llms.budget import Budget
from llms.client import complete
from studies import jobs
from studies.errors import Refused
from studies.jobs import worker
from tests.items.drafting.servers import obliging, source_in


def test_the_estimate_counts_the_calls_that_are_made(study, endpoint, new_source, draft):
    new_source("The harbour is deep. " * 3_000)
    new_source()
    steps = drafting_plan.plan(study, Order(), "m").steps
    estimate, run = drafting_plan.estimate(study, Order(), steps, endpoint), draft()
    assert (estimate.calls, estimate.drafts) == (run.calls, run.drafts) == (15, 24)
    assert (run.tokens, run.reserved_tokens) == (15 * 150, 0)
    assert run.dollars == pytest.approx(15 * (100 * 2 + 50 * 10) / 1e6)


def test_each_topic_of_a_source_is_drafted_once_unless_asked_again(endpoint, new_source, draft):
    for topic in ("Fishing", "Tourism"):
        new_source("The harbour is deep.", topic)
    assert [draft().drafts, draft(again=True).drafts] == [20, 0]
    endpoint.model = "m-2026"
    endpoint.save()
    assert [draft().drafts, draft(again=True).drafts] == [0, 20]


def test_full_topics_and_unvetted_themes_are_left_out(study, staff, new_source):
    new_source(topic="Full", fill=Topic.Fill.MET)
    keyword = new_source(topic="Open", category="Work")
    new_source(topic="Unvetted", pool="knowledge")
    theme = new_source(topic="Vetted", pool="knowledge", vetted_by=staff.expert)
    for order, source, notes in [
        (Order(), keyword, ["Left out, as the quota is met: Full."]),
        (Order(category="Work"), keyword, []),
        (
            Order("knowledge"),
            theme,
            ["Left out, as no subject expert has vetted the theme: Unvetted."],
        ),
    ]:
        plan = drafting_plan.plan(study, order, "m")
        assert ([step.source for step in plan.steps], plan.notes) == ([source.pk], notes)


@pytest.mark.parametrize("budget", [Budget(tokens=15_000), Budget(dollars=0.1)])
def test_the_dearest_replies_in_flight_stay_within_the_budget(
    staff, server, new_source, draft, finish, budget
):
    def dearest(body):
        sent = sum(len(message["content"].encode()) for message in body["messages"])
        return obliging(body, usage=(sent, body["max_tokens"]))

    for _ in range(8):
        new_source()
    server.respond = dearest
    run = draft(budget)
    assert (run.job.status, run.calls, len(server.bodies)) == ("spent", 3, 3)
    assert run.tokens <= 15_000
    assert run.dollars <= 0.1
    runs.resume(run=run, budget=Budget(tokens=50_000), by=staff.lead)
    run = finish(run)
    assert (run.job.status, run.job.done, run.drafts, len(server.bodies)) == ("done", 8, 80, 8)


def test_room_that_a_reply_did_not_need_is_used(new_source, draft):
    for _ in range(4):
        new_source()
    run = draft(Budget(tokens=5_000))  # one call's worth at a time
    assert (run.job.status, run.calls) == ("done", 4)


def test_a_budget_in_dollars_needs_prices(endpoint, start):
    endpoint.input_price = endpoint.output_price = 0
    with pytest.raises(Refused, match="give the budget in tokens"):
        start(Budget(dollars=1))


def test_a_cancelled_run_leaves_its_hung_calls_and_keeps_its_drafts(
    study, staff, server, endpoint, new_source, monkeypatch
):
    for _ in range(4):
        new_source()
    released, save = threading.Event(), Spending.save

    def hang_after_one(body):
        return obliging(body) if len(server.bodies) == 1 else released.wait(60) and None

    def cancel_once_all_hang(spending):
        save(spending)
        if len(server.bodies) == 4:
            jobs.cancel(job=run.job, by=staff.lead)

    server.respond = hang_after_one
    monkeypatch.setattr(Spending, "save", cancel_once_all_hang)
    command = runs.as_command(study=study, order=Order(), endpoint=endpoint, budget=Budget())
    with pytest.raises(Refused, match="cancelled"), command as run:
        Drafter(run, Order(), endpoint, watch=lambda *_: None).finish()
    released.set()
    run.refresh_from_db()
    assert (run.job.status, run.calls, run.drafts, study.items.count()) == ("cancelled", 1, 10, 10)
    assert run.reserved_tokens > sum(body["max_tokens"] for body in server.bodies[1:])
    assert len(server.bodies) == 4


def test_a_part_that_the_server_refuses_does_not_hold_up_the_rest(
    staff, endpoint, server, new_source, draft, finish
):
    refused, _, _ = (new_source() for _ in range(3))
    endpoint.concurrency = 1
    endpoint.save()
    refusal = {"error": {"message": "Not this one"}}
    server.respond = lambda body: refusal if source_in(body) == refused.text else obliging(body)
    run = draft()
    assert (run.job.status, run.drafts) == ("failed", 0)
    assert "Not this one" in run.job.message
    runs.resume(run=run, budget=Budget(), by=staff.editor)
    assert finish(run).drafts == 20


def test_a_run_stops_when_its_endpoint_is_switched_off(endpoint, server, new_source, start, finish):
    new_source()
    run = start()
    endpoint.is_active = False
    endpoint.save()
    assert "is retired" in finish(run).job.message
    assert server.bodies == []


def test_long_runs_take_turns(study, server, new_source, start, finish, monkeypatch):
    monkeypatch.setattr(tasks, "TURN_SECONDS", 0)
    for _ in range(11):
        new_source()
    short = new_source(topic="Tourism")
    long = start(topics=[study.topics.get(name="Fishing").pk])
    start(sources=[short.pk])
    worker.run_next()
    worker.run_next()
    turns = study.drafting_runs.order_by("pk").values_list("job__status", "calls")
    assert list(turns) == [("queued", 9), ("done", 1)]
    assert (finish(long).drafts, len(server.bodies)) == (110, 12)


def test_a_late_reply_from_a_run_taken_for_dead_adds_nothing(study, endpoint, new_source):
    new_source()
    (step,) = drafting_plan.plan(study, Order(), "m").steps
    terms = {"study": study, "order": Order(), "endpoint": endpoint, "budget": Budget()}
    with runs.as_command(**terms) as one, runs.as_command(**terms) as other:
        slow, quick = Ledger(one, Order(), endpoint), Ledger(other, Order(), endpoint)
        late = slow.take(step)
        assert quick.take(step) is Untaken.BUSY
        study.jobs.filter(pk=one.job_id).update(lease_until=None)
        for ledger, call in [(quick, quick.take(step)), (slow, late)]:
            (reply,) = complete(endpoint.endpoint, [call.request])
            ledger.store(call, reply)
    assert list(study.drafting_runs.order_by("pk").values_list("drafts", flat=True)) == [0, 10]


def test_a_reply_that_came_just_before_a_crash_is_not_paid_for_again(
    study, staff, server, new_source, draft, finish, monkeypatch
):
    new_source()
    with monkeypatch.context() as patch:
        patch.setattr("items.drafting.units._note", None)  # fails with the drafts written
        run = draft()
    assert (run.job.status, study.items.count()) == ("failed", 0)
    runs.resume(run=run, budget=Budget(), by=staff.editor)
    assert (finish(run).drafts, len(server.bodies)) == (10, 1)
