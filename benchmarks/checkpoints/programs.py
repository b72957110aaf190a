"""Run civiq's command and lm-evaluation-harness's on the same prompts, under the same clock."""

import json
import resource
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from time import perf_counter

import numpy as np

from llms.local.labels import OPENING, continuations
from scoring.engine import record
from scoring.engine.checkpoints.plan import checkpoint_calls
from scoring.engine.protocol import Call, Protocol
from weighting.dataset import read_dataset

HERE = Path(__file__).parent
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TOLERANCE = 1e-4
HARNESS_HELP = "a Python that has lm-eval[hf], with the same PyTorch and transformers as this one"

Logprobs = dict[str, np.ndarray]  # of each label, by the prompt's text


@dataclass(frozen=True)
class Job:
    """A dataset, and the way in which it is put to a model."""

    model: str
    dataset: Path
    paraphrases: int
    layout: str

    def calls(self) -> list[Call]:
        protocol = Protocol(prompts=self.paraphrases, layout=self.layout)
        return checkpoint_calls(read_dataset(self.dataset), protocol)


@dataclass(frozen=True)
class Cost:
    """What a run took during the model's passes, and in the whole process."""

    wall: float
    cpu: float
    process_wall: float
    process_cpu: float
    tokens: int
    megabytes: float
    process_megabytes: float


def civiq(job: Job, scratch: Path) -> tuple[Cost, Logprobs]:
    out = Path(mkdtemp(dir=scratch)) / "run"
    arguments = ["score", job.dataset, "--checkpoint", job.model, "--out", out, "--no-cache"]
    arguments += ["--prompts", job.paraphrases, "--layout", job.layout]
    cost = _clocked(sys.executable, scratch, "civiq", *arguments, "--device=cpu", "--dtype=float32")
    return cost, {call.prompt: np.array(call.label_logprobs) for call in record.load(out).calls}


def harness(job: Job, scratch: Path, python: str, batch_size: int) -> tuple[Cost, Logprobs]:
    """Run the least that the harness can be asked: ready prompts, and no score but accuracy."""
    from transformers import AutoTokenizer

    folder = Path(mkdtemp(dir=scratch))
    is_chat = bool(AutoTokenizer.from_pretrained(job.model).chat_template)
    task = {
        "task": "options",
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": str(_write_prompts(job, folder))}},
        "test_split": "test",
        "output_type": "multiple_choice",
        "doc_to_text": "prompt" if is_chat else "{{prompt}}\n\nAnswer: " + OPENING,
        "gen_prefix": OPENING if is_chat else None,
        "doc_to_choice": "choices",
        "doc_to_target": 0,
        "target_delimiter": "",
        "metric_list": [{"metric": "acc", "aggregation": "mean", "higher_is_better": True}],
    }
    (folder / "options.yaml").write_text(json.dumps(task))
    arguments = ["--model=hf", "--model_args", f"pretrained={job.model},dtype=float32"]
    arguments += ["--tasks", folder / "options.yaml", "--device=cpu", "--batch_size", batch_size]
    arguments += ["--log_samples", "--output_path", folder / "out"]
    if is_chat:
        arguments.append("--apply_chat_template")
    cost = _clocked(python, scratch, "lm_eval", "run", *arguments)
    [samples] = folder.rglob("samples_*.jsonl")
    return cost, {
        sample["doc"]["prompt"]: np.array([float(each[0]) for each in sample["filtered_resps"]])
        for sample in map(json.loads, samples.read_text().splitlines())
    }


def harness_seconds(job: Job, scratch: Path, python: str, sizes: Sequence[int]) -> dict[int, float]:
    """Return the harness's CPU seconds for one prompt, at each batch size."""
    prompts = _write_prompts(job, Path(mkdtemp(dir=scratch)))
    printed = run_quietly(python, HERE / "batch_search.py", job.model, prompts, *sizes)
    return {int(size): seconds for size, seconds in json.loads(printed.splitlines()[-1]).items()}


def largest_difference(ours: Logprobs, theirs: Logprobs) -> float:
    """Return the largest difference between two runs in the probability of any option."""
    if ours.keys() != theirs.keys():
        sys.exit("The two runs did not have the same prompts.")
    return float(np.max([np.abs(np.exp(ours[key]) - np.exp(theirs[key])).max() for key in ours]))


def run_quietly(*command: object) -> str:
    """Return what a command prints, and show its errors only if it fails."""
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr[-3000:] or done.stdout[-3000:])
    return done.stdout


def _write_prompts(job: Job, folder: Path) -> Path:
    rows = ({"prompt": call.prompt, "choices": continuations(call.labels)} for call in job.calls())
    (folder / "prompts.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder / "prompts.jsonl"


def _clocked(python: str, scratch: Path, *program: object) -> Cost:
    def now() -> np.ndarray:
        return np.array([perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])])

    result = Path(mkdtemp(dir=scratch)) / "clock.json"
    start = now()
    run_quietly(python, HERE / "clock.py", result, *program)
    wall, cpu = now() - start
    return Cost(**json.loads(result.read_text()), process_wall=wall, process_cpu=cpu)
