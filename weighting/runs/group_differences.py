"""Keep what a run's page says of the differences between groups, in the words of its report."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from weighting.result import Weighing

MOST_SHOWN = 3
_STORED = "differences.json"


def save(run: "Weighing", folder: Path) -> None:
    """Write the counts and the clearest differences, if the run has groups."""
    # Every web process loads this module; only the worker needs the numerics.
    from weighting.dataset import heading
    from weighting.report.differences import real_differences

    found = real_differences(run)
    if not found.variables:
        return
    stored = {
        "tested": sum(variable.tested for variable in found.variables),
        "real": sum(variable.real for variable in found.variables),
        "items": len(found.by_item),
        "clearest": [
            {
                "text": heading(each.item.text, each.item.details) or each.item.item_id,
                "sentence": f"{each.group} {each.verdict}: {each.figures}.",
            }
            for each in found.leading[:MOST_SHOWN]
        ],
    }
    (folder / _STORED).write_text(json.dumps(stored))


def load(folder: Path) -> dict[str, Any] | None:
    path = folder / _STORED
    return json.loads(path.read_bytes()) if path.exists() else None
