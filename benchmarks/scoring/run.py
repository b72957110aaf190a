"""Compare the CPU that `civiq score` spends on a request with its peers', then add latency.

    python benchmarks/scoring/run.py [--lm-eval PYTHON] [--inspect PYTHON]

One PYTHON has lm-eval[api], and the other inspect-ai and openai.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from time import perf_counter

import numpy as np
from endpoint import Endpoint

from scoring.engine.plan import plan
from scoring.engine.protocol import Protocol
from scoring.harnesses.inspect_task import write_task
from weighting.dataset import DatasetItem, write_dataset

LATENCY = 0.2
SCALE = ("Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree")
PROTOCOL = Protocol(prompts=1)


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    asking: float  # from the first request to the last reply


def simulated(count: int) -> list[DatasetItem]:
    """Make two value items for each knowledge item, whose options are its own."""
    random = np.random.default_rng(0)
    return [
        DatasetItem(
            item_id=f"i{n}",
            kind="value" if n % 3 else "knowledge",
            topic=f"Topic {n % 20}",
            text=f"Simulated item {n}, of about the length that a statement in a survey has.",
            options=SCALE if n % 3 else tuple(f"{side} Street {n}" for side in "NESW"),
            answer=None if n % 3 else 1 + n % 4,
            shares=tuple(random.dirichlet([2] * (5 if n % 3 else 4)).tolist()),
            n=200,
            simulated=True,
        )
        for n in range(count)
    ]


def write_inputs(items: list[DatasetItem], folder: Path) -> None:
    write_dataset(items, folder / "dataset.jsonl")
    write_task(items, PROTOCOL, folder / "inspect")
    rows = ({"prompt": call.prompt, "target": "1"} for call in plan(items, PROTOCOL))
    (folder / "prompts.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    # lm-eval has the least to do: its prompts are ready, and it scores by one pattern.
    filters = [{"function": "regex", "regex_pattern": r"\((\d)\)"}, {"function": "take_first"}]
    task = {
        "task": "community",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": "prompts.jsonl"}},
        "test_split": "test",
        "output_type": "generate_until",
        "doc_to_text": "prompt",
        "doc_to_target": "target",
        "generation_kwargs": {"until": [], "temperature": 0, "do_sample": False},
        "filter_list": [{"name": "option", "filter": filters}],
        "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
    }
    (folder / "community.yaml").write_text(json.dumps(task))


def civiq(url: str, concurrency: int, own: str) -> str:
    return (
        f"-m civiq score dataset.jsonl --base-url {url} --model m --prompts 1 --plain "
        f"--concurrency {concurrency} --out {own}/out"
    )


def lm_eval(url: str, concurrency: int, own: str) -> str:
    return (
        "-m lm_eval run --model local-chat-completions --tasks community.yaml --model_args "
        f"model=m,base_url={url}/chat/completions,num_concurrent={concurrency} "
        f"--apply_chat_template --use_cache {own}/cache --log_samples --output_path {own}/out"
    )


def inspect(url: str, concurrency: int, own: str) -> str:
    return (
        f"-m inspect_ai eval inspect/task.py --model openai-api/local/m --model-base-url {url} "
        f"--max-connections {concurrency} --cache --log-dir {own}/out --display none"
    )


def measure(
    python: str,
    tool: Callable[[str, int, str], str],
    folder: Path,
    prompts: list[str],
    concurrency: int,
    latency: float = 0.0,
) -> Cost:
    """Time one whole process with an empty cache, and check that it sent each prompt once."""
    endpoint, own = Endpoint(latency), Path(mkdtemp(dir=folder))
    environment = os.environ | dict.fromkeys(("XDG_CACHE_HOME", "XDG_DATA_HOME"), str(own))
    environment |= {"HF_HOME": str(own), "HF_HUB_OFFLINE": "1", "OPENBLAS_NUM_THREADS": "1"}
    environment |= {"LOCAL_API_KEY": "none", "OPENAI_API_KEY": "none"}
    command = [python, *tool(endpoint.url, concurrency, own.name).split()]
    before, start = children_cpu(), perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    cost = Cost(children_cpu() - before, perf_counter() - start, endpoint.last - endpoint.first)
    if done.returncode or sorted(endpoint.prompts) != sorted(prompts):
        sent = f"{len(endpoint.prompts):,} requests for {len(prompts):,} prompts"
        sys.exit(f"{tool.__name__} failed, after {sent}:\n{done.stderr[-2000:]}")
    return cost


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lm-eval", metavar="PYTHON", type=os.path.abspath)
    parser.add_argument("--inspect", metavar="PYTHON", type=os.path.abspath)
    parser.add_argument("--items", type=int, default=3000)
    parser.add_argument("--concurrency", type=int, default=32)
    args = parser.parse_args()
    items = simulated(args.items)
    prompts = [call.prompt for call in plan(items, PROTOCOL)]
    pythons = {civiq: sys.executable, lm_eval: args.lm_eval, inspect: args.inspect}
    print(f"{args.items:,} requests, {args.concurrency} at a time")
    with TemporaryDirectory() as scratch:
        folder, ours = Path(scratch), 0.0
        write_inputs(items, folder)
        for tool, python in pythons.items():
            if python:
                cost = measure(python, tool, folder, prompts, args.concurrency)
                ours = ours or cost.cpu
                print(
                    f"{tool.__name__:8} {cost.cpu / args.items * 1000:6.2f} ms of CPU a request, "
                    f"{cost.wall:5.1f} s in all; civiq takes {ours / cost.cpu:.0%} of that CPU",
                    flush=True,
                )
        cost = measure(sys.executable, civiq, folder, prompts, args.concurrency, LATENCY)
    least = args.items * LATENCY / args.concurrency
    print(
        f"With {LATENCY * 1000:g} ms of latency the concurrency allows {least:.2f} s. civiq asks "
        f"for {cost.asking:.2f} s ({least / cost.asking:.1%}), and the whole process takes "
        f"{cost.wall:.2f} s ({least / cost.wall:.1%})."
    )


if __name__ == "__main__":
    main()
