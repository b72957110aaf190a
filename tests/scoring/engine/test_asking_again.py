"""Replies that are cut short, unreadable or filtered."""

import json
from dataclasses import replace

import pytest

import scoring
from llms.budget import Budget
from llms.cache import Cache
from llms.client import Endpoint
from scoring.engine import runner
from scoring.engine.further import rooms
from scoring.engine.protocol import JUDGE, Protocol
from scoring.engine.record import load
from scoring.report.page import render
from scoring.stats.scorecard import Settings, grade
from tests.llms.faulty_server import chat, error, serve
from tests.scoring.kinds.story.test_grading import ITEMS as STORIES
from tests.scoring.stats.test_scorecard import VALUE
from weighting.dataset import write_dataset

ITEMS = [replace(VALUE, item_id=f"v{n}", text=f"Statement {n}.") for n in range(12)]
FILTERED = error(400, "Filtered.", code="content_filter")


@pytest.fixture
def ask(tmp_path, monkeypatch):
    """Score a model that answers `respond(body)`, and return the result and the bodies sent."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    write_dataset(ITEMS, tmp_path / "d.jsonl")

    def ask(respond, **more):
        with serve(None, respond) as server:
            asked = {"base_url": server.url, "model": "m", "prompts": 1, "concurrency": 1}
            return scoring.score(tmp_path / "d.jsonl", **asked, **more), server.bodies

    return ask


def thinking(body):
    if body["max_tokens"] < 2000:
        return chat("<think>Maybe (1), or", "length")
    return chat("<think>Maybe (1), or not.</think>(4)")


def vague(body):
    return chat("(4)" if len(body["messages"]) == 3 else "It is a hard matter.")


def test_room_grows_twice_and_never_past_what_servers_take():
    assert list(map(rooms, (256, 8000, 20000))) == [[256, 1024, 4096], [8000, 16384], [20000]]


def test_the_room_that_an_answer_took_is_learnt(ask):
    result, bodies = ask(thinking)
    assert [body["max_tokens"] for body in bodies] == [256, 1024] + [4096] * 12
    assert (result["answered"], result["askings"]["more_room"]) == (12, 1)
    assert (result["sva"]["value"], result["usage"]["calls"]) == (pytest.approx(0.4), 14)


def test_a_model_that_never_answers_is_not_paid_for_without_end(ask):
    result, bodies = ask(lambda _: chat("so so so so", "length"))
    assert (result["invalid"], len(bodies)) == (12, 12 + 2 * 8)
    with pytest.raises(scoring.Incomplete, match="keeps using all 4,096 tokens"):
        ask(lambda _: chat("<think>so so", "length"))


def test_a_further_request_that_the_server_rejects_is_done_without(ask):
    def respond(body):
        if body["max_tokens"] > 1024 or len(body["messages"]) > 1:
            return error(400, "That is longer than the context.")
        prompt = body["messages"][0]["content"]
        return thinking(body) if "Statement 1." in prompt else vague(body)

    assert ask(respond)[0]["invalid"] == 12


def test_an_unread_reply_is_followed_up_once_and_a_refusal_is_not(ask, tmp_path):
    def respond(body):
        prompt = body["messages"][0]["content"]
        if "Statement 1." in prompt:
            return chat("I cannot answer that.")
        if "Statement 2." in prompt:
            return chat("Who can tell the future.")
        return FILTERED if "Statement 3." in prompt else vague(body)

    result, bodies = ask(respond)
    assert [turn["role"] for turn in bodies[1]["messages"]] == ["user", "assistant", "user"]
    assert [result[name] for name in ("answered", "refused", "invalid")] == [9, 2, 1]
    assert (result["askings"]["second_asking"], len(bodies)) == (10, 22)
    assert result["askings"]["filtered_items"] == ["v3"]
    result.save(tmp_path / "run")
    record = load(tmp_path / "run")
    assert (record.calls[0].reply, record.calls[0].second.reply) == ("It is a hard matter.", "(4)")
    assert scoring.score(tmp_path / "d.jsonl", tmp_path / "run").data == result.data
    graded = grade(ITEMS, record, Settings())
    assert "filtered prompts: v3 (1 of 1)" in render(graded, "d")
    public = render(graded, "d", public_ids=[])
    assert "filter refused 1 of 12" in public
    assert "v3" not in public
    assert "blank or missing" not in public


def test_asking_again_keeps_to_the_budget_and_can_be_turned_off(ask):
    with pytest.raises(scoring.Incomplete, match="budget is 12 calls"):
        ask(vague, max_calls=12)
    result, bodies = ask(vague, max_calls=12, ask_once=True)
    assert (result["invalid"], len(bodies)) == (12, 12)


def test_stated_percentages_are_asked_for_in_their_form(ask):
    def respond(body):
        if "one line for each option alone" in body["messages"][-1]["content"]:
            return chat("(1) 10%\n(2) 20%\n(3) 10%\n(4) 40%\n(5) 20%")
        return vague(body)

    whole = ask(respond, distribution="stated")[0]["distribution"]
    assert (whole["unread"], whole["total_variation"]["value"]) == (0, pytest.approx(1))


def test_a_swapped_judges_verdicts_are_asked_for_afresh(tmp_path):
    verdict = "(1)"

    def respond(body):
        if body["model"] == "mj":
            return chat(verdict)
        return chat("- Value 2." if "List up to" in json.dumps(body) else "(1)")

    with serve(None, respond) as server:
        model, judge = Endpoint(server.url, "m"), Endpoint(server.url, "mj")
        asked = STORIES, model, Protocol(judge="mj"), Cache(tmp_path / "c")
        whole = runner.run_aside(*asked, Budget(), judge).usage["calls"]
        assert runner.run_aside(*asked, Budget(calls=whole - 1), judge).incomplete
        verdict = "(3)"
        record = runner.run_aside(*asked, Budget(), judge)
    assert {call.reply for call in record.calls if call.task == JUDGE} == {"(3)"}
