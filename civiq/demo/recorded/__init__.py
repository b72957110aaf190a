"""Keep and load real runs on the demo's items.

Each is its replies, its settings and a digest of its prompts.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from pathlib import Path

import pandas as pd

from scoring.engine.plan import plan
from scoring.engine.protocol import Call, Protocol
from scoring.engine.record import Record
from scoring.kinds.story.calls import judgements
from tabular.errors import InputError
from tabular.reader import read_table
from tabular.writer import write_table
from weighting.dataset import DatasetItem

FOLDER = Path(__file__).parent
COLUMNS = ["prompt_id", "cut_short", "reply"]


def recordings() -> list[Path]:
    return sorted(FOLDER.glob("*.json"))


def keep(record: Record, folder: Path = FOLDER) -> Path:
    """Store a finished run's replies and settings in `folder`, and return its JSON file."""
    record.require_complete()
    if any(call.cut_off or call.second or call.filtered for call in record.calls):
        raise InputError("A recording holds one unfiltered reply a prompt: run with --ask-once.")
    path = folder / f"{record.model.rpartition('/')[2]}.json"
    rows = [(call.prompt_id, "yes" * call.cut_short, call.reply) for call in record.calls]
    write_table(pd.DataFrame(rows, columns=COLUMNS), path.with_suffix(".csv"))
    about = {
        "model": record.model,
        "settings": {name: said for name, said in record.settings.items() if name != "base_url"},
        "usage": record.usage,
        "prompts": _digest(record.calls),
    }
    path.write_text(json.dumps(about, indent=2) + "\n")
    return path


def load(path: Path, items: Sequence[DatasetItem]) -> Record:
    """Rebuild a recorded run for the demo's items.

    Replies count only as answers to the very prompts that the model was given.
    """
    about = json.loads(path.read_bytes())
    named = {each.name for each in fields(Protocol)} & about["settings"].keys()
    protocol = Protocol(**{name: about["settings"][name] for name in named})
    table = read_table(path.with_suffix(".csv"), required=COLUMNS).frame
    said = {
        prompt_id: {"cut_short": bool(cut_short), "reply": reply}
        for prompt_id, cut_short, reply in table[COLUMNS].to_numpy()
    }
    calls = [replace(call, **said.get(call.prompt_id, {})) for call in plan(items, protocol)]
    # A recording may hold fewer decoys than a judge is given today.
    judged = [call for call in judgements(items, calls) if call.prompt_id in said]
    calls += [replace(call, **said[call.prompt_id]) for call in judged]
    if about.pop("prompts") != _digest(calls):
        raise InputError(
            f"The demo's items or prompts have changed since {path.name} was recorded; "
            "record it again."
        )
    return Record(calls=calls, **about)


def _digest(calls: Iterable[Call]) -> str:
    asked = sorted((call.prompt_id, call.prompt) for call in calls)
    return hashlib.sha256(json.dumps(asked).encode()).hexdigest()
