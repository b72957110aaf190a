"""What every task's folder holds. Its code is the same for any dataset, and its text is in JSON."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from llms.local.labels import continuations
from scoring.engine.datasets import ground_truth_of
from scoring.engine.protocol import Call, Protocol
from scoring.harnesses.answer_key import answer_key
from scoring.harnesses.carried_code import with_imports
from scoring.kinds.registry import CHOICES
from tabular.atomic_files import staged_folder
from tabular.errors import InputError
from weighting.dataset import DatasetItem


@dataclass(frozen=True, kw_only=True)
class TaskFolder:
    """A task's folder holds the prompts, an answer key, and what one harness needs to run them.

    Attributes:
        package: The harness's package here, whose `files` hold `task.py` and `README.md.j2`.
        name: The task's name, in the characters that the harness allows.
        items: The items that are answered with one choice.
        calls: Their prompts.
        protocol: How they are asked.
        canary: A release's canary.
        with_distributions: Whether whole distributions are scored.
        settings: Further entries of `task.json`.
        files: Further files, by their paths.
    """

    package: str
    name: str
    items: Sequence[DatasetItem]
    calls: Sequence[Call]
    protocol: Protocol
    canary: str
    with_distributions: bool
    settings: Mapping[str, Any] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)

    def write(self, folder: Path) -> int:
        """Write the files, and return the number of prompts."""
        key = answer_key(self.items, self.calls, with_distributions=self.with_distributions)
        if not key["standards"]:
            raise InputError(
                "No item has a scale’s shares or an answer, so there is nothing to score."
            )
        marks = {"canary": self.canary, "simulated": any(item.simulated for item in self.items)}
        about = marks | {
            "name": self.name,
            "civiq": version("civiq"),
            "ground_truth": ground_truth_of(self.items),
            "items": len(self.items),
            "samples": len(self.calls),
            "prompts": self.protocol.prompts,
            "persona": self.protocol.persona,
            "scores": list(key["standards"]),
            **self.settings,
        }
        loader = PackageLoader("scoring.harnesses", "")
        templates = Environment(loader=loader, undefined=StrictUndefined, trim_blocks=True)
        script = loader.get_source(templates, f"{self.package}/files/task.py")[0]
        readme = templates.get_template(f"{self.package}/files/README.md.j2")
        texts = {
            "README.md": readme.render(about) + "\n",
            "task.json": json.dumps(about, indent=2) + "\n",
            "key.json": json.dumps({**marks, **key}) + "\n",
            "samples.jsonl": "".join(json.dumps(each | marks) + "\n" for each in self._samples()),
            **with_imports("task.py", script),
            **self.files,
        }
        with staged_folder(folder) as staged:
            for path, text in texts.items():
                (staged / path).parent.mkdir(parents=True, exist_ok=True)
                (staged / path).write_bytes(text.encode(errors="replace"))
        return len(self.calls)

    def _samples(self) -> Iterator[dict[str, Any]]:
        """Options, and what each earns, stand in the order in which the prompt shows them."""
        marked = {i.item_id: (i, CHOICES[i.kind].marks(i)) for i in self.items}
        for call in self.calls:
            item, marks = marked[call.item_id]
            yield {
                "id": call.prompt_id,
                "prompt": call.prompt,
                "item_id": item.item_id,
                "kind": item.kind,
                "topic": item.topic,
                "condition": call.condition,
                "task": call.task,
                "number": call.number,
                "order": call.order,
                "options": [item.options[option - 1] for option in call.order],
                "earns": {
                    score: [mark.earned(option) for option in call.order]
                    for score, mark in marks.items()
                },
            } | ({"continuations": continuations(call.labels)} if call.labels else {})


def exported(items: Sequence[DatasetItem]) -> list[DatasetItem]:
    """Return the items that a task asks, which are those that are answered with one choice."""
    return [item for item in items if item.kind in CHOICES]


def canary_in(dataset: Path) -> str:
    """Return the canary of a file that `read_dataset` accepts. Only a release has one."""
    if dataset.suffix.lower() != ".jsonl":
        return ""
    lines = (line for line in dataset.read_bytes().splitlines() if b'"canary"' in line)
    return str(next(filter(None, (json.loads(line).get("canary") for line in lines)), ""))
