"""The task's folder. Its code is the same for every dataset: all that users wrote goes in JSON."""

import json
import re
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template

from scoring.engine.datasets import ground_truth_of
from scoring.engine.further import rooms
from scoring.engine.plan import plan
from scoring.engine.prompts import prompt
from scoring.engine.protocol import CHOICE, Protocol
from scoring.kinds.registry import CHOICE_SCORES, CHOICES
from tabular.atomic_files import staged_folder
from tabular.errors import InputError
from weighting.dataset import DatasetItem

# The modules of `llms` that read replies and errors. They need only the standard library.
READER = (
    "complaints.py",
    *(f"replies/{name}.py" for name in ("reasoning", "markup", "mentions", "forms", "choice")),
)
_FILES = files("scoring.harnesses.inspect_task") / "files"


def write_task(
    items: Sequence[DatasetItem],
    protocol: Protocol,
    folder: Path,
    name: str = "civiq",
    canary: str = "",
) -> int:
    """Write the task's folder, and return the number of prompts.

    For a release, pass `canary_in(its dataset.jsonl)`.
    """
    items = [item for item in items if item.kind in CHOICES]
    samples = list(_samples(items, protocol))
    given = {score for sample in samples for score in sample["earns"]}
    if not given:
        raise InputError("No item has a scale’s shares or an answer, so there is nothing to score.")
    marks = {"canary": canary, "simulated": any(item.simulated for item in items)}
    about = marks | {
        # Inspect makes a log's file name from it.
        "name": re.sub(r"[^\w.]+", "-", name).strip("-.")[:50] or "civiq",
        "civiq": version("civiq"),
        "ground_truth": ground_truth_of(items),
        "items": len(items),
        "prompts": protocol.prompts,
        "persona": protocol.persona,
        "max_tokens": protocol.max_tokens,
        "further_rooms": rooms(protocol.max_tokens)[1:],
        "second": prompt("second/choice"),
        "scores": [score for score in CHOICE_SCORES if score in given],
    }
    readme = Template(_text("README.md.j2"), undefined=StrictUndefined, trim_blocks=True)
    texts = {
        "README.md": readme.render(about, samples=len(samples)) + "\n",
        "task.py": _text("task.py"),
        "task.json": json.dumps(about, indent=2) + "\n",
        "samples.jsonl": "".join(json.dumps(sample | marks) + "\n" for sample in samples),
        "civiq_reader/__init__.py": '"""civiq\'s reader of replies."""\n',
    }
    for module in READER:
        # Under a name of its own, since Inspect would prefer any installed package called `llms`.
        source = (files("llms") / module).read_text("utf-8")
        copy = source.replace("from llms.replies.", "from civiq_reader.")
        texts[f"civiq_reader/{Path(module).name}"] = copy
    with staged_folder(folder) as staged:
        (staged / "civiq_reader").mkdir()
        for path, text in texts.items():
            (staged / path).write_bytes(text.encode(errors="replace"))
    return len(samples)


def canary_in(dataset: Path) -> str:
    """Return the canary of a file that `read_dataset` accepts. Only a release has one."""
    if dataset.suffix.lower() != ".jsonl":
        return ""
    lines = filter(bytes.strip, dataset.read_bytes().splitlines())
    return str(next(filter(None, (json.loads(line).get("canary") for line in lines)), ""))


def _samples(items: Sequence[DatasetItem], protocol: Protocol) -> Iterator[dict[str, Any]]:
    """Options, and what each earns, stand in the order in which the prompt shows them."""
    for item in items:
        marks = CHOICES[item.kind].marks(item)
        for call in plan([item], protocol):
            if call.task == CHOICE:
                yield {
                    "id": call.prompt_id,
                    "prompt": call.prompt,
                    "item_id": item.item_id,
                    "kind": item.kind,
                    "topic": item.topic,
                    "condition": call.condition,
                    "options": [item.options[option - 1] for option in call.order],
                    "earns": {
                        score: [mark.earned(option) for option in call.order]
                        for score, mark in marks.items()
                    },
                }


def _text(name: str) -> str:
    return (_FILES / name).read_text("utf-8")
