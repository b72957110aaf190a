"""Stories and their checks go through the one pipeline."""

import json

import pytest

from items.drafting import plan, runs
from items.drafting.context import room_for_reply
from items.drafting.orders import Order
from items.kinds import story
from items.stories.flags import standing_of
from items.stories.models import Verdict
from llms.budget import Budget
from tests.items.drafting.servers import reply
from tests.items.stories.conftest import SHARES, conversation, criterion_in, storyteller


@pytest.fixture(autouse=True)
def ready(server, weigh):
    server.respond = storyteller()
    weigh()


def test_the_longest_story_fits_the_context(study):
    (step,) = plan.plan(study, Order("story", count=1, turns=25), "m").steps
    request = step.request(study, None)
    assert 25 * 100 < request.max_tokens <= room_for_reply(request)


def test_a_story_is_written_and_checked_as_estimated(study, endpoint, server, draft):
    order = Order("story", count=2)
    estimate = plan.estimate(study, order, plan.plan(study, order, "m").steps, endpoint)
    run = draft(kind="story", count=2)
    assert (estimate.drafts, estimate.calls) == (run.drafts, run.calls) == (2, 20)
    assert (run.job.done, run.job.total, run.tokens, len(server.bodies)) == (20, 20, 3_000, 20)
    prompts = [body["messages"][1]["content"] for body in server.bodies if not criterion_in(body)]
    for item in study.items.all():
        wording = item.revision.wording
        assert story.KIND.fault_of(wording) == ""
        assert not standing_of(item).is_flagged
        assert item.revision.verdicts.count() == 9
        assert item.provenance.startswith("Model-written by m-2026, with attitudes drawn")
        asked = [
            f'Speaker {n}. Statement: "{value.statement}" Attitude: {value.attitude}'
            for n, value in enumerate(story.values_of(wording), start=1)
        ]
        assert sum(all(line in prompt for line in asked) for prompt in prompts) == 1
    sent = json.dumps(server.bodies)
    assert not any(str(share) in sent for share in SHARES)
    draft(kind="story", count=1)
    assert len({item.revision.details["values"] for item in study.items.all()}) == 3


def test_a_check_goes_by_the_majority_of_its_runs(study, server, draft):
    server.respond = storyteller({"present": [2], "implicit": [1, 3]})
    draft(kind="story", count=1)
    standing = standing_of(study.items.get())
    assert (standing.failed, standing.undecided, standing.is_flagged) == (["implicit"], [], True)
    assert [result.passes for result in standing.results] == [2, 3, 1]
    assert Verdict.objects.get(criterion="implicit", number=3).reason == "<b>implicit</b> 3"


def test_the_checks_share_the_budget_and_a_resumed_run_adds_no_story_too_many(
    study, staff, endpoint, server, draft, finish
):
    endpoint.concurrency = 1
    endpoint.save()
    honest = server.respond
    server.respond = lambda body: (
        honest(body) | {"usage": {"prompt_tokens": 1_200, "completion_tokens": 100}}
    )
    run = draft(Budget(tokens=10_000), kind="story", count=2)
    assert (run.job.status, run.drafts) == ("spent", 1)
    assert run.tokens <= 10_000
    assert 0 < Verdict.objects.count() < 9
    assert standing_of(study.items.get()).is_flagged
    runs.resume(run=run, budget=Budget(), by=staff.editor)
    run = finish(run)
    assert (run.drafts, Verdict.objects.count(), len(server.bodies)) == (2, 18, 20)


def test_a_short_story_with_poor_names_is_kept_and_flagged(study, server, draft):
    server.respond = storyteller(told=lambda: conversation(2, ["A: b|c\n", "a b c", ""]))
    draft(kind="story", count=1, turns=2)
    item = study.items.get()
    names = [value.character for value in story.values_of(item.revision.wording)]
    assert names == ["A b c", "a b c 2", "Speaker 3", "Speaker 4", "Speaker 5"]
    assert "a story needs 400" in standing_of(item).shortfall


@pytest.mark.parametrize(
    ("turn", "fault"),
    [
        ({"speaker": 0, "says": "Hello."}, "malformed"),
        ({"speaker": 1, "says": "So. " * 1_300}, "too_long"),
    ],
)
def test_a_story_that_cannot_be_stored_is_asked_for_again(server, draft, turn, fault):
    server.respond = lambda body: reply([conversation() | {"turns": [turn]}])
    run = draft(kind="story", count=1)
    assert (run.faults, run.shortfall, run.drafts) == ({fault: 3}, 1, 0)
