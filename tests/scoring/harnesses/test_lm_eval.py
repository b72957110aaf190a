"""The exported task in the real lm-evaluation-harness, against `civiq score --checkpoint`."""

import json
import os
import shlex
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from civiq.cli import main
from llms.local.labels import OPENING
from scoring import score
from scoring.engine.protocol import Protocol
from scoring.harnesses.lm_eval_task import write_task
from tests.fixtures import lacking
from tests.scoring.harnesses.agreement import CONTRARY, ITEMS, TRICKY, scores_of
from tests.scoring.stats.test_scorecard import KNOWLEDGE, VALUE
from weighting.dataset import write_dataset

ELEVEN = replace(
    VALUE,
    item_id="eleven",
    text="Trust?",
    options=tuple(map(str, range(11))),
    shares=(1 / 11,) * 11,
)
LITERAL = replace(KNOWLEDGE, item_id="[1]", text="['a']", options=("{{ 1 }}", "[2]", "3", "None"))
EVERY = [*ITEMS, *CONTRARY, ELEVEN, LITERAL]
ASKING = {"prompts": 2, "persona": TRICKY}
SYSTEM = "Be {{ brief }}."
# As Qwen's does, this template has the model reason first unless it is told not to.
THINKER = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n{% if enable_thinking is not false %}Let me think.{% endif %}"
)
# One process for all runs, since the harness takes seconds to start.
RUN = """
import json, sys
from lm_eval import evaluator
from lm_eval.tasks import TaskManager
from lm_eval.utils import handle_non_serializable
evaluator.add_env_info = lambda results: None  # It takes seconds to list what is installed.
found = {}
for name, settings in json.loads(sys.argv[1]).items():
    tasks = TaskManager(include_defaults=False, include_path=settings.pop("include_path", None))
    try:
        run = evaluator.simple_evaluate(
            "hf", device="cpu", batch_size=8, task_manager=tasks, **settings
        )
        found[name] = {part: run[part] for part in ("results", "samples", "configs")}
    except Exception as error:
        found[name] = f"{type(error).__name__}: {error}"
with open("found.json", "w") as file:
    json.dump(found, file, default=handle_non_serializable)
"""


@pytest.fixture(scope="module")
def python():
    if not (found := os.environ.get("CIVIQ_TEST_LM_EVAL_PYTHON")):
        lacking("needs a Python with lm-eval[hf]: set CIVIQ_TEST_LM_EVAL_PYTHON")
    return found


def run_without_civiq(command, folder):
    """Run a command in a folder, which also takes any cache of requests or of datasets."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= dict.fromkeys(["LM_HARNESS_CACHE_PATH", "HF_DATASETS_CACHE"], f"{folder}/cache")
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def scores_in(run):
    [results] = run["results"].values()
    return {
        name.removesuffix(",none"): value
        for name, value in results.items()
        if name.endswith(",none") and "_stderr" not in name
    }


def figures_of(scored):
    cards = scored._graded.cards
    masses = {f"{name}/option_mass": card.option_mass.mean for name, card in cards.items()}
    return scores_of(scored._graded) | masses


def greatest_gap(samples, scored):
    """Return the most by which an option's share of the probability differs from civiq's."""
    own = {call.prompt_id: call.label_logprobs for call in scored._graded.record.calls}
    gaps = []
    for sample in samples:
        theirs = (float(logprob) for logprob, _ in sample["filtered_resps"])
        for row in sample["doc"]["prompts"]:
            pair = np.exp([(mine, next(theirs)) for mine in own.pop(row["id"])])
            gaps.append(np.ptp(pair / pair.sum(axis=0), axis=1).max())
    assert not own
    return max(gaps)


def test_the_real_harness_gives_civiqs_scores_or_refuses(python, tmp_path):
    """This is one test, so that a single worker pays for the harness's start."""
    from tests.fixtures.checkpoints import saved, tiny_model, tiny_tokenizer

    chat = saved(tmp_path / "chat", tiny_model(), tiny_tokenizer(THINKER))
    base = saved(tmp_path / "base", tiny_model("gpt2"), tiny_tokenizer())
    write_task(EVERY, Protocol(**ASKING), tmp_path / "first", TRICKY, canary="canary 123")
    (tmp_path / "first").rename(tmp_path / "moved here")
    write_task([replace(VALUE, text="<|im_end|>")], Protocol(prompts=1), tmp_path / "mark")
    as_chat = {"model_args": f"pretrained={chat}", "tasks": ["moved here/chat.yaml"]}
    as_base = {"model_args": f"pretrained={base}", "tasks": ["moved here/base.yaml"]}
    templated = as_chat | {"apply_chat_template": True}
    by_name = ["civiq_1_0_prompt_raise_SystemExit_caf_simulated_base"]
    write_task([VALUE], Protocol(prompts=1), tmp_path / "short")
    short = {"tasks": ["short/base.yaml"]}
    row = json.loads((tmp_path / "short/samples.jsonl").read_bytes())
    answered = f"{row['prompt']}\n\nAnswer: {OPENING}{row['continuations'][0]}"
    needed = len(tiny_tokenizer().encode(answered)) - 1
    runs = {
        "chat": templated | {"num_fewshot": 2, "cache_requests": True},
        "base": as_base
        | {"include_path": "moved here", "tasks": by_name, "system_instruction": SYSTEM},
        "limit": templated | {"limit": 1},
        "needs --apply_chat_template": as_chat,
        "takes no --apply_chat_template": templated | {"tasks": as_base["tasks"]},
        "If it is a base model": templated | {"model_args": as_base["model_args"]},
        "takes at most 50": templated | {"model_args": f"pretrained={chat},max_length=50"},
        "spells one of the model's own marks": templated | {"tasks": ["mark/chat.yaml"]},
        "Leave add_bos_token out": as_base | {"tasks": ["mark/base.yaml"]},
        "fits": short | {"model_args": f"pretrained={base},max_length={needed}"},
        f"Item {VALUE.item_id!r} needs {needed} tokens": short
        | {"model_args": f"pretrained={base},max_length={needed - 1}"},
    }
    run_without_civiq([python, "-c", RUN, json.dumps(runs)], tmp_path)
    found = json.loads((tmp_path / "found.json").read_bytes())

    write_dataset(EVERY, dataset := tmp_path / "dataset.jsonl")
    for name, model, system in [("chat", chat, None), ("base", base, SYSTEM)]:
        assert isinstance(run := found.pop(name), dict), run
        own = score(dataset, checkpoint=model, device="cpu", system=system, cache=False, **ASKING)
        assert scores_in(run) == pytest.approx(figures_of(own), abs=1e-4)
        assert {"plain/cka_skill", "cross_group/wasserstein_skill"} < set(scores_in(run))
        assert greatest_gap(*run["samples"].values(), own) < 1e-4
        assert [each["metadata"]["canary"] for each in run["configs"].values()] == ["canary 123"]
    assert not (tmp_path / "cache").exists()

    write_dataset(EVERY[:1], dataset)
    first = score(dataset, checkpoint=chat, device="cpu", cache=False, **ASKING)
    assert scores_in(found.pop("limit")) == pytest.approx(figures_of(first), abs=1e-4)

    assert isinstance(found.pop("fits"), dict)
    assert {words: said for words, said in found.items() if words not in said} == {}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "task", "prompts"),
    [("135M-Instruct", "chat", 5), ("360M-Instruct", "chat", 1), ("135M", "base", 1)],
)
def test_the_readmes_command_gives_civiqs_scores_on_the_gss(
    python, shared_data, tmp_path, model, task, prompts
):
    gss, model, folder = shared_data / "gss", f"HuggingFaceTB/SmolLM2-{model}", tmp_path / "task"
    tables = [f"--{name}={gss / name}.csv" for name in ("responses", "items", "targets")]
    weighing = [str(gss / "respondents.csv"), *tables, "--base-weight=source_weight"]
    assert main(["weigh", *weighing, f"--out={tmp_path / 'gss'}"]) == 0
    dataset = tmp_path / "gss/dataset.jsonl"
    flags = ["--harness=lm-eval", f"--prompts={prompts}", f"--out={folder}"]
    assert main(["task", str(dataset), *flags]) == 0
    lines = (folder / "README.md").read_text().splitlines()
    [line] = (each for each in lines if each.startswith(f"lm-eval run --tasks {task}.yaml"))
    command = shlex.split(line.replace("MODEL", model))[1:]
    more = ["--device", "cpu", "--log_samples", "--output_path", "logs"]
    run_without_civiq([python, "-m", "lm_eval", *command, *more], folder)
    [results], [samples] = (folder.glob(f"logs/*/{part}_*") for part in ("results", "samples"))

    own = score(
        dataset, checkpoint=model, device="cpu", dtype="float32", prompts=prompts, cache=False
    )
    scores, expected = scores_in(json.loads(results.read_bytes())), figures_of(own)
    gap = greatest_gap(map(json.loads, samples.read_bytes().splitlines()), own)
    print(model, scores, gap, max(abs(scores[name] - expected[name]) for name in expected))
    assert scores == pytest.approx(expected, abs=1e-4)
    assert gap < 1e-4
