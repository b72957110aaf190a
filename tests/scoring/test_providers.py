"""`civiq score` against a stand-in for each provider, judged by the stand-in's own bill."""

import json
import re
from dataclasses import replace

import pytest

from tests.llms.providers import PRICES, PROVIDERS, stand_in
from tests.scoring.kinds.story.test_grading import story
from tests.scoring.stats.test_scorecard import KNOWLEDGE, VALUE
from weighting.dataset import write_dataset

# The first item is filtered, so that the run's very first request is.
ITEMS = [
    replace(item, item_id=f"{item.item_id}{n}", text=f"{item.text} {topic}")
    for n, topic in enumerate(["On race.", "On tea.", "On rain.", "On maps."])
    for item in (VALUE, KNOWLEDGE)
]


def knowing(prompt):
    found = re.search(r"(\(\d\)) (?:Tulsa|Agree)\n", prompt)
    return found[1] if found else "1. Green"


@pytest.fixture
def score(command, tmp_path, monkeypatch):
    monkeypatch.setattr("llms.backoff._FIRST_WAIT", 0.001)

    def run(server, budget, *flags, items=ITEMS):
        write_dataset(items, tmp_path / "d.jsonl")
        money = ("--budget", budget, "--prices", *PRICES)
        model = ("--base-url", server.url, "--model", "m", "--prompts", 1)
        return command("score", "d.jsonl", *model, *money, "--json", *flags)

    return run


def printed_cost(done):
    """Return the least and the most that the command says its run cost."""
    said = re.search(r"cost about \$([\d.]+\d)(?:, or up to \$(\S+))?", done.stderr)
    return float(said[1]), float(said[2] or said[1])


@pytest.mark.parametrize("name", PROVIDERS)
def test_a_run_finishes_with_the_right_scores_and_prints_the_bill(name, score):
    reasoning = 600 if name in ("openai-reasoning", "gemini") else 0
    trouble = {"filters": lambda prompt: "race" in prompt, "faults": ["busy", None, None, "empty"]}
    with stand_in(name, knowing, reasoning=reasoning, **trouble) as server:
        done = score(server, 0.5, "--max-tokens", 1000)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert (result["answered"], result["refused"], result["invalid"]) == (6, 2, 0)
    assert (result["cka"]["value"], result["sva"]["value"]) == (0.75, pytest.approx(0.3))
    least, most = printed_cost(done)
    assert least - 5e-5 <= server.bill <= most + 5e-5 <= 0.5
    if name not in ("azure", "openrouter", "openai-reasoning"):  # These filter with no count.
        assert least == most


def test_hidden_reasoning_stops_a_run_in_time_and_the_budget_that_it_names_is_enough(score):
    with stand_in("gemini", knowing, reasoning=3000) as server:
        for _ in range(2):
            stopped = score(server, 0.1)
            assert (stopped.returncode, server.bill <= 0.1) == (1, True)
            assert f"${server.bill:.4f} is spent" in stopped.stderr
        enough = re.search(r"to about \$([\d.]+\d)", stopped.stderr)[1]
        done = score(server, enough)
    assert printed_cost(done) == pytest.approx((server.bill, server.bill), abs=5e-5)
    assert server.bill <= float(enough)


def test_a_resumed_run_still_allows_for_tries_that_were_billed_and_lost(score):
    with stand_in("openai", knowing, reasoning=250, faults=[None] + ["lost"] * 50) as server:
        for _ in range(3):
            assert "allows no more" in score(server, 0.015).stderr
    assert 0.01 < server.bill <= 0.015


def test_the_judge_is_priced_at_its_own_prices(score):
    items = list(story("S1"))
    with (
        stand_in("openai", lambda _: "(1)\n- Thrift") as model,
        stand_in("openai", lambda _: "(1)", prices=(30, 90)) as judge,
    ):
        judged = ("--judge", "j", "--judge-base-url", judge.url)
        assert "--judge-prices" in score(model, 1, *judged, items=items).stderr
        assert model.calls == 0
        done = score(model, 1, *judged, "--judge-prices", 30, 90, items=items)
    assert judge.bill > model.bill
    assert printed_cost(done)[1] == pytest.approx(model.bill + judge.bill, abs=5e-5)
