"""Write the folder of a task that reads a checkpoint's probabilities in lm-evaluation-harness."""

import re
from collections.abc import Sequence
from pathlib import Path

from scoring.engine.checkpoints.plan import checkpoint_calls, for_checkpoint
from scoring.engine.datasets import ground_truth_of
from scoring.engine.protocol import Protocol
from scoring.harnesses.folder import TaskFolder, exported
from weighting.dataset import MODELLED, DatasetItem

CHAT, BASE = "chat.yaml", "base.yaml"


def write_task(
    items: Sequence[DatasetItem],
    protocol: Protocol,
    folder: Path,
    name: str = "civiq",
    canary: str = "",
) -> int:
    """Write the task's folder, and return the number of prompts.

    For a release, pass `canary_in(its dataset.jsonl)`. The harness tells a task nothing of a model
    that it runs without a chat template, so chat models and base models each have their own file.
    """
    items = exported(items)
    # The name stands in YAML, in commands and in the names of logs. With its start, it can never
    # take the place of one of the harness's own tasks.
    words = re.findall(r"[A-Za-z0-9]+", name[:50])
    words = words if words[:1] == ["civiq"] else ["civiq", *words]
    words += ["simulated"] * any(item.simulated for item in items)
    words += [MODELLED] * (ground_truth_of(items) == MODELLED)
    name = "_".join(words)
    return TaskFolder(
        package="lm_eval_task",
        name=name,
        items=items,
        calls=checkpoint_calls(items, protocol),
        protocol=protocol,
        canary=canary,
        with_distributions=True,
        settings={"layout": for_checkpoint(protocol).layout},
        files={
            CHAT: f"task: {name}_chat\nclass: !function task.ChatTask\n",
            BASE: f"task: {name}_base\nclass: !function task.BaseTask\n",
        },
    ).write(folder)
