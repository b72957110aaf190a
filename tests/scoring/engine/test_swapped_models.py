"""Another model takes over an address and a name. The server says nothing that tells them apart."""

import json
import random
import re
import subprocess
import sys
import threading
from collections import Counter
from dataclasses import replace

import pytest

import scoring
from tests.fixtures import command_environment
from tests.llms.faulty_server import chat, serve
from tests.scoring.stats.test_scorecard import KNOWLEDGE
from weighting.dataset import write_dataset

COUNT, KEPT = 100, 80
ITEMS = [replace(KNOWLEDGE, item_id=f"k{n}", text=f"Fact {n}?") for n in range(COUNT)]


def model(is_right):
    def respond(_, prompt):
        right = int(re.search(r"\((\d)\) Tulsa\n", prompt)[1])
        number = int(re.search(r"Fact (\d+)", prompt)[1])
        return chat(f"({right if is_right(number) else right % 4 + 1})")

    return respond


GOOD, BROKEN = model(lambda _: True), model(lambda _: False)


@pytest.fixture
def server(tmp_path):
    random.seed(0)
    write_dataset(ITEMS, tmp_path / "d.jsonl")
    with serve(GOOD) as server:
        server.words = ["score", "d.jsonl", "--base-url", server.url, "--model=m", "--prompts=1"]
        yield server


@pytest.fixture
def score(command, server):
    return lambda *flags: command(*server.words, "--json", *flags)


def test_a_finished_run_is_asked_afresh_unless_reuse_is_asked_for(score, server):
    assert score("--fail-under=0.9").returncode == 0
    server.respond = model(lambda number: number != 50)
    assert score("--fail-under=1").returncode == 3
    server.respond = BROKEN
    asked = {"base_url": server.url, "model": "m", "prompts": 1}
    reused = scoring.score("d.jsonl", reuse=True, **asked)
    assert (reused["cka"]["value"], len(server.seen)) == (0.99, 2 * COUNT)
    assert "no test that the model is the same" in " ".join(reused["notes"])
    assert "cannot go with --reuse" in score("--reuse", "--fail-under=0.9").stderr
    assert scoring.score("d.jsonl", **asked)["cka"]["value"] == 0


def test_a_model_swapped_after_a_kill_fails_the_gate(score, server, tmp_path):
    stuck, killed = threading.Event(), threading.Event()

    def respond(call, prompt):
        if call > KEPT:
            stuck.set()
            killed.wait(60)
        return GOOD(call, prompt)

    server.respond = respond
    whole = [sys.executable, "-m", "civiq", *server.words, "--concurrency=1"]
    with subprocess.Popen(whole, cwd=tmp_path, env=command_environment(tmp_path)) as process:
        assert stuck.wait(60)
        process.kill()
    killed.set()
    server.respond = BROKEN
    done = score("--fail-under=0.5")
    found = json.loads(done.stdout)
    assert (done.returncode, found["cka"]["value"], found["usage"]["cached"]) == (3, 0, 0)
    assert found["usage"]["model_changed"]


def test_a_resumed_run_with_a_gate_keeps_most_of_its_replies(score, server):
    advised = re.search(r"raise that to (\d+)", score(f"--max-calls={KEPT}").stderr)[1]
    assert advised == "120"
    done = score("--fail-under=0.2")
    assert (done.returncode, json.loads(done.stdout)["usage"]["cached"]) == (0, 60)
    assert len(server.seen) == 120


def test_a_gate_sees_a_change_that_the_probes_miss(score, server, monkeypatch):
    monkeypatch.setattr("scoring.engine.rechecks._spread", list)
    score(f"--max-calls={KEPT}")
    server.respond = model(lambda number: number not in range(40, 46))
    done = score("--fail-under=0.95")
    assert (done.returncode, json.loads(done.stdout)["cka"]["value"]) == (3, 0.94)


@pytest.mark.parametrize("is_changed", [False, True])
def test_a_model_that_varies_is_told_from_another(score, server, is_changed):
    asked = Counter()

    def wavers(number):
        asked[number] += 1
        return number % 5 or asked[number] % 2

    server.respond = model(wavers)
    score(f"--max-calls={KEPT}")
    if is_changed:
        server.respond = model(lambda number: not number % 5 and wavers(number))
    usage = json.loads(score().stdout)["usage"]
    assert (usage["model_changed"], usage["cached"]) == (is_changed, 0 if is_changed else 60)
    assert usage["calls"] == len(server.seen)
