"""Write the folder of a task that puts a dataset to a server through Inspect."""

import re
from collections.abc import Sequence
from pathlib import Path

from llms.replies.logprobs import LOGPROB_TOKENS, TOP_LOGPROBS
from scoring.engine.further import rooms, second_prompt
from scoring.engine.plan import plan
from scoring.engine.protocol import Protocol
from scoring.harnesses.folder import TaskFolder, exported
from weighting.dataset import DatasetItem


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
    items = exported(items)
    calls = plan(items, protocol)
    one_of_each = {call.task: call for call in calls}
    return TaskFolder(
        package="inspect_task",
        # Inspect makes a log's file name from it.
        name=re.sub(r"[^\w.]+", "-", name).strip("-.")[:50] or "civiq",
        items=items,
        calls=calls,
        protocol=protocol,
        canary=canary,
        with_distributions=bool(protocol.distribution),
        settings={
            "max_tokens": protocol.max_tokens,
            "further_rooms": rooms(protocol.max_tokens)[1:],
            "second": {task: second_prompt(call) for task, call in one_of_each.items()},
            "distribution": protocol.distribution,
            "logprobs": {"max_tokens": LOGPROB_TOKENS, "top_logprobs": TOP_LOGPROBS},
        },
    ).write(folder)
