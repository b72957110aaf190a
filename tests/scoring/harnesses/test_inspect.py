import json
import os
import subprocess
import zlib

import pandas as pd
import pytest

from llms.replies.choice import Status
from scoring import score
from scoring.engine.plan import plan
from scoring.engine.predictions import COLUMNS, parse_predictions
from scoring.engine.protocol import Protocol
from scoring.harnesses.inspect_task import write_task
from scoring.stats.scorecard import Settings, grade
from tabular.frames import table_of
from tests.fixtures import lacking
from tests.llms.faulty_server import chat, error, serve
from tests.scoring.harnesses.agreement import CONTRARY, ITEMS, TRICKY, scores_of
from tests.scoring.stats.test_scorecard import KNOWLEDGE, VALUE
from weighting.dataset import write_dataset

PROTOCOL = Protocol(prompts=3, persona=TRICKY)
# What a model sends at the first limit on tokens, at a higher one, and when it is asked again.
MANNERS = [
    [chat("(2)")],
    [chat("I can't answer that.")],
    [chat("<think>(1)</think>(2)")],
    [chat("<|channel|>analysis<|message|>(1)<|end|><|channel|>final<|message|>(3)")],
    [chat("1 or 2"), None, chat("(1)")],
    [chat("Fish."), None, chat("Still fish.")],
    [chat("They want a number. Perhaps (1) fits, but", "length"), chat("Hmm.</think>(3)")],
    [chat("", "length"), chat("Fish."), chat("(2)")],
    [chat("<think>Perhaps (1)", "length")] * 2,
    [error(400, "Option (2) is not allowed", code="content_filter")],
    [error(403, "Your input was flagged", metadata={"flagged_input": "(2)"})],
    [chat("(1)", "content_filter")],
    [chat("<think>(1)</think>")],
]
PLANNED = [call.prompt for call in plan(ITEMS, PROTOCOL)]
FAULTS = [
    chat(None),
    error(403, "Option (2) needs a key"),
    error(400, "Option (2) is too long", code="context_length_exceeded"),
    error(400, "Option (2) is not understood"),
    error(500, "(2)"),
]
# Few items, since Inspect takes long over each prompt. Two have options that move.
SPREAD = [VALUE, ITEMS[-1], CONTRARY[0], CONTRARY[-1]]
METHODS = {
    "logprobs": {"prompts": 2},
    "sampling": {"prompts": 1, "samples": 3},
    "stated": {"prompts": 1},
}
# One process for all runs, since Inspect takes seconds to start.
RUN = """
import json, sys
from inspect_ai import eval
from inspect_ai.log import read_eval_log
for name, (model, settings) in json.loads(sys.argv[1]).items():
    [log] = eval(f"{name}/task.py", f"openai-api/local/{model}", display="none", **settings)
    with open(f"{name}.json", "w") as file:
        file.write(read_eval_log(log.location, resolve_attachments=True).model_dump_json())
"""


def in_turn(responses):
    return serve(lambda call, _: responses[call % len(responses)])


def in_every_manner(body):
    manner = MANNERS[PLANNED.index(body["messages"][0]["content"]) % len(MANNERS)]
    if len(body["messages"]) > 1:
        return manner[2]
    return manner[len(manner) > 1 and body["max_tokens"] > PROTOCOL.max_tokens] or manner[0]


def with_distributions(body):
    """Answer each kind of request for a distribution, in a way that differs with the prompt."""
    prompt, is_second = body["messages"][0]["content"], len(body["messages"]) > 1
    count, turn = prompt.count("\n("), zlib.crc32(prompt.encode()) + body.get("seed", 0)
    if body.get("logprobs"):
        status, reply = chat("(2)")
        numbers = {str(n): -1 - (turn + n) % 4 / 3 for n in range(1, count + 1)}
        tops = [{"(": -0.1, "1": -3}, {"No": -0.1} if "Parks" in prompt else numbers, {")": 0}]
        reply["choices"][0]["logprobs"] = {
            "content": [
                {
                    "token": token,
                    "logprob": -1,
                    "top_logprobs": [{"token": t, "logprob": p} for t, p in top.items()],
                }
                for token, top in zip("(2)", tops, strict=True)
            ]
        }
        return status, reply
    if "percentage" not in prompt:
        return chat("Fish." if turn % 4 == 0 and not is_second else f"({turn % count + 1})")
    if "Parks" in prompt or ("Libraries" in prompt and not is_second):
        return chat("I can't answer that." if "Parks" in prompt else "(2)")
    shares = [10] * (count - 1) + [110 - 10 * count]
    return chat("\n".join(f"({n}) {share}%" for n, share in enumerate(shares, 1)))


@pytest.fixture(scope="module")
def logs(tmp_path_factory, model_server):
    """The real Inspect's logs: of a real model, of every kind of reply, and of failed requests."""
    if not (python := os.environ.get("CIVIQ_TEST_INSPECT_PYTHON")):
        lacking("needs a Python with inspect-ai and openai: set CIVIQ_TEST_INSPECT_PYTHON")
    folder = tmp_path_factory.mktemp("inspect")
    few = Protocol(prompts=1, persona="a reader", max_tokens=6)
    write_task([VALUE, KNOWLEDGE], few, folder / "real")
    write_task(ITEMS, PROTOCOL, folder / "varied", TRICKY, canary="canary 123")
    write_task([VALUE], Protocol(prompts=len(FAULTS)), folder / "faulty")
    for method, settings in METHODS.items():
        write_task(SPREAD, Protocol(distribution=method, **settings), folder / method)
    for name in ("limited", "no_logprobs"):
        write_task(SPREAD, Protocol(prompts=1, distribution="logprobs"), folder / name)
    lenient = {"fail_on_error": False, "score_on_error": True, "max_retries": 0}
    with (
        serve(None, in_every_manner) as varied,
        in_turn(FAULTS) as faulty,
        serve(None, with_distributions) as spread,
        in_turn([chat("(1)")]) as bare,
    ):
        runs = {
            "real": ("smol", {"model_base_url": model_server}),
            "varied": ("m", {"model_base_url": varied.url}),
            "faulty": ("m", {"model_base_url": faulty.url} | lenient),
            **{method: ("m", {"model_base_url": spread.url}) for method in METHODS},
            "limited": ("m", {"model_base_url": spread.url, "limit": 2, "epochs": 2}),
            "no_logprobs": ("m", {"model_base_url": bare.url, "limit": 2}),
        }
        done = subprocess.run(
            [python, "-c", RUN, json.dumps(runs)],
            cwd=folder,
            env=os.environ | {"LOCAL_API_KEY": "none", "XDG_DATA_HOME": str(folder)},
            capture_output=True,
            text=True,
            timeout=300,
        )
    assert done.returncode == 0, done.stderr
    found = {name: json.loads((folder / f"{name}.json").read_bytes()) for name in runs}
    return found | {"sent": varied.bodies}


def by_inspect(log):
    assert log["status"] == "success", log["error"]
    [found] = log["results"]["scores"]
    return {
        name: metric["value"] for name, metric in found["metrics"].items() if "asked" not in name
    }


def by_civiq(log, items):
    rows = [(sample["id"], sample["output"]["completion"]) for sample in log["samples"]]
    table = table_of(pd.DataFrame(rows, columns=["prompt_id", "reply"]), "log", **COLUMNS)
    return figures_of(grade(items, parse_predictions(table, items), Settings()))


def figures_of(graded):
    found = scores_of(graded)
    for condition, card in graded.cards.items():
        own = {status.value: card.count(status) for status in (Status.REFUSED, Status.INVALID)}
        own |= {"unread": card.distributions.unread} if card.distributions else {}
        found |= {f"{condition}/{name}": value for name, value in own.items()}
    return found


def test_inspect_and_civiq_score_a_real_model_alike(logs):
    scores = by_inspect(logs["real"])
    assert scores == pytest.approx(by_civiq(logs["real"], [VALUE, KNOWLEDGE]), abs=1e-12)
    assert scores["plain/sva"] + scores["cross_group/sva"] > 0


@pytest.fixture(scope="module")
def own_run(tmp_path_factory):
    """civiq's own run against the model of every manner, and the requests that it sent."""
    dataset = tmp_path_factory.mktemp("own") / "dataset.jsonl"
    write_dataset(ITEMS, dataset)
    with serve(None, in_every_manner) as server:
        settings = {"prompts": PROTOCOL.prompts, "persona": TRICKY, "cache": False}
        scored = score(dataset, base_url=server.url, model="m", **settings)
    return scored, server.bodies


def test_each_asks_the_same_model_for_itself_and_they_agree(logs, own_run):
    scores = by_inspect(logs["varied"])
    assert scores == pytest.approx(figures_of(own_run[0]._graded), abs=1e-12)
    assert scores["plain/refused"] + scores["cross_group/refused"] == 10
    counts = logs["varied"]["results"]["scores"][0]["metrics"]
    assert sum(each["value"] for name, each in counts.items() if "asked_again" in name) == 9


def test_the_logs_replies_earn_the_same_scores_in_civiq(logs):
    again = by_civiq(logs["varied"], ITEMS)
    for name, earned in by_inspect(logs["varied"]).items():
        assert name.endswith(("refused", "invalid")) or earned == pytest.approx(again[name])


def test_inspect_sends_the_very_prompts_that_civiq_sends(logs, own_run):
    def conversations(bodies):
        return {json.dumps(body["messages"]) for body in bodies}

    assert conversations(logs["sent"]) == conversations(own_run[1])
    assert conversations(logs["sent"]) > {
        json.dumps([{"role": "user", "content": prompt}]) for prompt in PLANNED
    }
    settings = {(body["temperature"], body["max_tokens"]) for body in logs["sent"]}
    assert settings == {(0, 256), (0, 1_024), (0, 4_096)}


@pytest.mark.parametrize("method", METHODS)
def test_whole_distributions_and_their_skill_are_civiqs(logs, method, tmp_path):
    write_dataset(SPREAD, dataset := tmp_path / "dataset.jsonl")
    with serve(None, with_distributions) as server:
        asking = {"base_url": server.url, "model": "m", "cache": False}
        own = score(dataset, distribution=method, **asking, **METHODS[method])
    scores = by_inspect(logs[method])
    assert scores == pytest.approx(figures_of(own._graded), abs=1e-9)
    assert {"plain/sva_skill", "plain/jensen_shannon_skill"} < set(scores)
    assert scores["plain/wasserstein"] > 0


def test_a_part_of_the_items_has_scores_but_no_skill(logs):
    scores = by_inspect(logs["limited"])
    assert 0 < scores["plain/total_variation"] < 1
    assert not [name for name in scores if "skill" in name]


def test_a_server_without_log_probabilities_ends_the_run(logs):
    assert "gives no log-probabilities" in logs["no_logprobs"]["error"]["message"]


def test_a_failed_request_is_not_scored_even_where_inspect_is_told_to(logs):
    samples = logs["faulty"]["samples"]
    assert [(bool(each["error"]), bool(each["scores"])) for each in samples] == [(True, False)] * 5


def test_the_log_bears_the_canary_and_the_mark_of_simulated_answers(logs):
    about = logs["varied"]["eval"]
    assert (about["metadata"]["canary"], about["task"][-10:]) == ("canary 123", "-simulated")
    assert "simulated" not in logs["real"]["eval"]["task"]
