"""Put a dataset to a local checkpoint, and any stories' extractions to a local judge."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from llms.cache import Cache
from llms.local.checkpoint import Checkpoint
from scoring.engine.checkpoints.interview import Interview, Progress
from scoring.engine.checkpoints.journal import LIBRARIES, journal_of
from scoring.engine.checkpoints.plan import checkpoint_calls, for_checkpoint, labelled
from scoring.engine.options import settings_of
from scoring.engine.plan import require_calls
from scoring.engine.protocol import EXTRACTION, Call, Protocol
from scoring.engine.record import Record
from scoring.kinds.story.calls import judgements
from weighting.dataset import DatasetItem

_SERVERS_ALONE = ("distribution", "samples", "repeats")


def run(
    items: Sequence[DatasetItem],
    source: str | Checkpoint,
    protocol: Protocol,
    *,
    load: Callable[[str], Checkpoint],
    cache: Cache | None,
    name: str | None = None,
    progress: Progress = lambda *_: None,
) -> Record:
    """Ask a checkpoint every call that the protocol plans, and return the record of the run.

    Args:
        items: The dataset.
        source: What `load` takes, or a model that the caller holds in memory. Nothing of the
            latter is cached, since a hook or a disabled adapter changes it and not its weights.
        protocol: How to ask. Its `judge` is another checkpoint for `load`.
        load: Loads a checkpoint from its name or folder. It is called only once the plan stands.
        cache: Where to keep answers until the run finishes.
        name: What to call the model, if not by the checkpoint's name.
        progress: Hears of each answer, and can end the run by raising.

    Raises:
        CheckpointError: A checkpoint cannot be loaded, or cannot answer.
    """
    protocol = for_checkpoint(protocol)
    calls = require_calls(checkpoint_calls(items, protocol))
    by_id = {item.item_id: item for item in items}
    progress("Loading", 0, 1)
    checkpoint, cache = (load(source), cache) if isinstance(source, str) else (source, None)
    judge = None
    if any(call.task == EXTRACTION for call in calls):
        judge = checkpoint if protocol.judge == source else load(protocol.judge)
    usage, journals = Counter[str](), []
    with ExitStack() as stack:

        def answer(model: Checkpoint, asked: Sequence[Call], system: str) -> list[Call]:
            journals.append(stack.enter_context(journal_of(model, cache)))
            interview = Interview(model, replace(protocol, system=system), journals[-1], progress)
            answered = interview.answer(asked, by_id)
            usage.update(interview.usage)
            return answered

        calls = answer(checkpoint, calls, protocol.system)
        if judge:
            calls += answer(judge, list(map(labelled, judgements(items, calls))), "")
        for journal in journals:
            journal.finish()
    settings = _settings(checkpoint, protocol, items)
    if isinstance(source, str):
        settings["fingerprint"] = journals[0].fingerprint or checkpoint.fingerprint
    counts = {key: usage[key] for key in ("prompts", "cached", "written_tokens")}
    return Record(model=name or checkpoint.name, calls=calls, settings=settings, usage=counts)


def _settings(
    checkpoint: Checkpoint, protocol: Protocol, items: Sequence[DatasetItem]
) -> dict[str, Any]:
    asked = settings_of(protocol, items)
    return {
        **{name: each for name, each in asked.items() if name not in _SERVERS_ALONE},
        "checkpoint": checkpoint.name,
        "form": "chat" if checkpoint.is_chat else "base",
        "device": str(checkpoint.device),
        "precision": checkpoint.precision,
        **{library: version(library) for library in LIBRARIES},
        "ended": datetime.now(UTC).isoformat(timespec="seconds"),
    }
