import json
import os
import subprocess
from dataclasses import replace

import pandas as pd
import pytest

from civiq.cli import main
from llms.replies.choice import Status
from scoring import score
from scoring.engine.plan import plan
from scoring.engine.predictions import COLUMNS, parse_predictions
from scoring.engine.protocol import Protocol
from scoring.harnesses.inspect_task import write_task
from scoring.harnesses.inspect_task.export import READER
from scoring.stats.scorecard import Settings, grade
from tabular.frames import table_of
from tests.fixtures import lacking
from tests.llms.faulty_server import chat, error, serve
from tests.scoring.stats.test_scorecard import KNOWLEDGE, NO_MIDPOINT, VALUE
from weighting.dataset import write_dataset

TRICKY = '"""\n{{ 1/0 }} {prompt} \'; raise SystemExit # café'
ODD = replace(NO_MIDPOINT, item_id="../a b", text=TRICKY, simulated=True)
THREE = replace(VALUE, shares=(0.5, 0.3, 0.2))
ITEMS = [
    VALUE,
    ODD,
    KNOWLEDGE,
    replace(VALUE, item_id="unfielded", text="New.", shares=None),
    replace(THREE, item_id="off-scale", text="Vote?", options=("Yes", "No", "Refused")),
    replace(THREE, item_id="unordered", text="How?", options=("Bus", "Boat", "Train")),
]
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
    lenient = {"fail_on_error": False, "score_on_error": True, "max_retries": 0}
    with serve(None, in_every_manner) as varied, in_turn(FAULTS) as faulty:
        runs = {
            "real": ("smol", {"model_base_url": model_server}),
            "varied": ("m", {"model_base_url": varied.url}),
            "faulty": ("m", {"model_base_url": faulty.url} | lenient),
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
    found = {}
    for condition, card in graded.cards.items():
        own = {name: each.estimate.value for name, each in card.scores.items()}
        own |= {status.value: card.count(status) for status in (Status.REFUSED, Status.INVALID)}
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


def test_a_failed_request_is_not_scored_even_where_inspect_is_told_to(logs):
    samples = logs["faulty"]["samples"]
    assert [(bool(each["error"]), bool(each["scores"])) for each in samples] == [(True, False)] * 5


def test_the_log_bears_the_canary_and_the_mark_of_simulated_answers(logs):
    about = logs["varied"]["eval"]
    assert (about["metadata"]["canary"], about["task"][-10:]) == ("canary 123", "-simulated")
    assert "simulated" not in logs["real"]["eval"]["task"]


def test_the_command_keeps_a_releases_canary_and_persona_out_of_the_code(tmp_path):
    dataset = tmp_path / "dataset.jsonl"
    write_dataset([replace(ODD, persona=TRICKY)], dataset)
    dataset.write_text(json.dumps(json.loads(dataset.read_bytes()) | {"canary": "canary 123"}))
    for _ in range(2):
        assert main(["task", str(dataset), f"--out={tmp_path / 'a'}", "--prompts=2"]) == 0
    lines = (tmp_path / "a/samples.jsonl").read_text().splitlines()
    assert [json.loads(line)["canary"] for line in lines] == ["canary 123"] * 4
    readme = (tmp_path / "a/README.md").read_text()
    assert "canary 123" in readme
    assert "are simulated" in readme
    write_task([KNOWLEDGE], Protocol(), tmp_path / "b", "other")
    a, b = ({path.name: path.read_bytes() for path in (tmp_path / n).rglob("*.py")} for n in "ab")
    assert (a, len(a)) == (b, len(READER) + 2)


def test_the_command_refuses_a_folder_in_use_and_a_dataset_with_nothing_to_score(tmp_path, capsys):
    dataset = tmp_path / "dataset.jsonl"
    write_dataset([replace(VALUE, shares=None)], dataset)
    for out, words in [(tmp_path, "holds other files"), (tmp_path / "new", "nothing to score")]:
        assert main(["task", str(dataset), f"--out={out}"]) == 1
        assert words in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [dataset]
