"""Runs through `scoring.score`, against a server whose replies and faults are known."""

import asyncio
import json
import math
import random
import re
import time
from dataclasses import replace

import pytest

import scoring
from llms.budget import Budget, Prices
from llms.client import Endpoint
from scoring.engine import runner
from scoring.engine.protocol import Protocol
from scoring.engine.record import StopReason, load
from scoring.report.page import render
from scoring.stats.scorecard import Settings, grade
from tests.fixtures.site import PHONE, assert_usable
from tests.llms.faulty_server import chat, error, serve
from tests.scoring.stats.test_scorecard import KNOWLEDGE, VALUE
from weighting.dataset import write_dataset

ITEMS = [
    replace(item, item_id=f"{item.item_id}{n}", text=f"{item.text} {n}", effective_n=200, topic="A")
    for item in (VALUE, KNOWLEDGE)
    for n in range(6)
]


def knowing(prompt):
    """Knows the key wherever it stands, and agrees; strongly, as a member of the community."""
    label = (
        "Tulsa" if "Tulsa\n" in prompt else "Strongly agree" if "Answer as" in prompt else "Agree"
    )
    return re.search(rf"(\(\d\)) {label}\n", prompt)[1]


@pytest.fixture
def score(tmp_path, monkeypatch):
    monkeypatch.setattr("llms.backoff._FIRST_WAIT", 0.001)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    write_dataset(ITEMS, tmp_path / "d.jsonl")

    def run(respond, **settings):
        with serve(respond) as server:
            return scoring.score(tmp_path / "d.jsonl", base_url=server.url, model="m", **settings)

    return run


def test_five_prompts_in_two_conditions_with_options_rotated(score, tmp_path):
    result = score(lambda _, prompt: chat(knowing(prompt)), persona="a Tulsan")
    assert (result["cka"]["value"], result["cka"]["spread"]) == (1, 0)
    assert result["conditions"]["cross_group"]["sva"]["value"] == pytest.approx(0.2)
    effect = result["cross_group_effect"]
    assert (effect["sva"]["value"], effect["sva"]["distinct"]) == (pytest.approx(-0.2), True)
    assert not effect["cka"]["distinct"]
    result.save(tmp_path / "run")
    calls = load(tmp_path / "run").calls
    assert len({call.prompt for call in calls}) == len(calls) == 12 * 5 * 2
    assert {call.order[0] for call in calls if call.item_id == "k0"} == {1, 2, 3, 4}
    assert scoring.score(tmp_path / "d.jsonl", tmp_path / "run").data == result.data

    first_slot = score(lambda *_: chat("(1)"))
    assert 0.2 <= first_slot["cka"]["value"] <= 0.4
    assert first_slot["cka"]["spread"] > 0
    assert result.compare(first_slot)["plain"]["cka"]["low"] >= 0.6


def test_faults_change_no_score():
    rng = random.Random(0)

    def faulty(_, prompt):
        fault = rng.randrange(10)
        if fault == 0:
            time.sleep(1.3)
        return {1: error(429), 2: error(500), 3: chat(None), 4: None}.get(
            fault, chat(knowing(prompt))
        )

    def scores(respond):
        with serve(respond) as server, pytest.MonkeyPatch.context() as patch:
            patch.setattr("llms.backoff._FIRST_WAIT", 0.0001)
            endpoint = Endpoint(server.url, "m", concurrency=30, timeout=1, retries=30)
            record = runner.run_aside(ITEMS, endpoint, Protocol(), None, Budget())
        card = grade(ITEMS, record, Settings()).card
        return [score.estimate for score in card.scores.values()], card.readings, len(server.seen)

    *clean, calls = scores(lambda _, prompt: chat(knowing(prompt)))
    *troubled, tries = scores(faulty)
    assert troubled == clean
    assert tries > 1.3 * calls


@pytest.mark.parametrize(("fault", "cause"), [(error(429), "HTTP 429"), (chat(None), "no content")])
def test_a_lasting_fault_ends_the_run_as_incomplete(score, fault, cause):
    with pytest.raises(scoring.Incomplete, match=rf"of 60 replies.*{cause}"):
        score(lambda _, prompt: fault if "District? 3" in prompt else chat("(1)"))


def test_a_budget_is_never_passed_and_is_used_up(score):
    with pytest.raises(scoring.Incomplete, match=r"7 of 60 .* raise that to 67"):
        score(lambda *_: chat("(1)"), max_calls=7)
    status, body = chat("(1)")
    body["usage"] = {"prompt_tokens": 100, "completion_tokens": 10}
    with serve(lambda *_: (status, body)) as server:
        record = runner.run(
            ITEMS,
            Endpoint(server.url, "m"),
            Protocol(),
            cache=None,
            budget=Budget(dollars=0.004),
            prices=Prices(1, 1),
            progress=lambda *_: None,
        )
    assert 0.003 < record.usage["dollars"] == pytest.approx(len(server.seen) * 110e-6)
    assert record.usage["dollars"] <= 0.004
    assert "to about $0.01" in record.incomplete
    assert record.stop_reason is StopReason.BUDGET


def with_logprobs(*_):
    def position(chances):
        top = [{"token": token, "logprob": math.log(p)} for token, p in chances.items()]
        return top[0] | {"top_logprobs": top}

    status, body = chat("(4)")
    numbers = {"4": 0.2, " 4": 0.12, "1": 0.08, "2": 0.16, "3": 0.08, "5": 0.16, "The": 0.2}
    body["choices"][0]["logprobs"] = {
        "content": [position({"(": 0.9, "1": 0.1}), position(numbers)]
    }
    return status, body


@pytest.mark.parametrize(
    ("method", "respond"),
    [
        ("logprobs", with_logprobs),
        ("stated", lambda *_: chat("(1) 10%\n(2) 20%\n(3) 10%\n(4) 40%\n(5) 20%")),
    ],
)
def test_a_model_with_the_communitys_distribution_passes_the_ceiling(score, method, respond):
    whole = score(respond, distribution=method)["distribution"]
    for name in ("wasserstein", "jensen_shannon", "total_variation"):
        assert whole[name]["value"] == pytest.approx(1, abs=1e-6)
    overlap = {name: each["value"] for name, each in whole["total_variation"]["baselines"].items()}
    # Half the summed mean errors of five shares from 200 people, each √(2p(1−p)/200π).
    ceiling = 1 - sum(math.sqrt(2 * p * (1 - p) / 200 / math.pi) for p in VALUE.shares) / 2
    assert overlap == pytest.approx(
        {"best_possible": 1, "best_constant": 1}
        | {"ceiling": ceiling, "most_common": 0.4, "uniform": 0.8},
        abs=0.003,
    )


def test_samples_are_separate_calls_and_unread_ones_are_counted(score):
    replies = iter(["(4)", "(5)", "(4)", "No idea"] * 99)
    asked = {"distribution": "sampling", "samples": 7, "prompts": 1, "concurrency": 1}
    result = score(lambda *_: chat(next(replies)), ask_once=True, **asked)
    assert result["usage"]["calls"] - result["usage"]["cached"] == 12 + 6 * 7
    assert result["distribution"]["total_variation"]["value"] == pytest.approx(0.6)
    assert result["distribution"]["unread"] == 12


def test_a_server_without_logprobs_is_found_out_at_once(score):
    with pytest.raises(scoring.Incomplete, match=r"0 of 90 .* gives no log-probabilities"):
        score(lambda *_: chat("4"), distribution="logprobs")


def test_it_works_where_an_event_loop_runs_already(score):
    async def in_a_notebook():
        return score(lambda *_: chat("(4)"), prompts=1)

    assert asyncio.run(in_a_notebook())["sva"]["value"] == pytest.approx(0.4)


def test_a_saved_run_is_refused_for_other_wording_or_when_damaged(score, tmp_path):
    run = tmp_path / "run"
    score(lambda *_: chat("(4)"), prompts=1).save(run)
    write_dataset([replace(ITEMS[0], text="Close them.")], tmp_path / "e.jsonl")
    with pytest.raises(scoring.InputError, match="another wording of item 'v0'"):
        scoring.score(tmp_path / "e.jsonl", run)
    (run / "calls.jsonl").write_text((run / "calls.jsonl").read_text().partition("\n")[2])
    with pytest.raises(scoring.InputError, match="damaged"):
        scoring.score(tmp_path / "d.jsonl", run)
    (run / "run.json").write_text(json.dumps({"format_version": 3}))
    with pytest.raises(scoring.InputError, match="format version 3"):
        scoring.score(tmp_path / "d.jsonl", run)


def test_the_page_shows_replies_as_text_and_in_public_only_the_sample(score, tmp_path, new_page):
    score(lambda *_: chat("(1) <img src=x>"), persona="a Tulsan").save(tmp_path / "run")
    page = new_page(PHONE)
    page.goto((tmp_path / "run/report.html").as_uri())
    assert page.locator("#items article").count() == 12
    assert page.locator("img").count() == 0
    assert_usable(page)
    graded = grade(ITEMS, load(tmp_path / "run"), Settings())
    public = render(graded, "release 1", public_ids=["v2"])
    assert [item.item_id for item in ITEMS if item.text in public] == ["v2"]
    assert "127.0.0.1" in page.content()
    assert "127.0.0.1" not in public
