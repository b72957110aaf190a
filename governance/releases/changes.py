"""Sum up what a release changes, for those who decide on it."""

from collections.abc import Collection, Sequence
from typing import Any

from governance.releases.disclosure import EVERYONE
from governance.releases.figures import Shown
from governance.releases.modelled.selection import Selection
from governance.releases.records import WORDING, Record
from weighting.dataset import DatasetItem
from weighting.runs.membership import WAVE

MOST_LISTED = 100


def lists(
    before: Sequence[Record],
    after: Sequence[Record],
    newly_public: Collection[str],
    left_out: Collection[str],
) -> list[list[Any]]:
    """Return each kind of change with its count and its first ids."""
    old, new = ({record["item_id"]: record for record in each} for each in (before, after))
    both = [item_id for item_id in new if item_id in old]
    edited = [
        i
        for i in both
        if any(_plain(old[i][name]) != _plain(new[i][name]) for name in (*WORDING, "details"))
    ]
    found = {
        "Newly public": list(newly_public),
        "Added": [item_id for item_id in new if item_id not in old],
        "Removed": [item_id for item_id in old if item_id not in new],
        "Left out of the run, as no longer approved in that wording": list(left_out),
        "Edited": edited,
        "With other shares": [i for i in both if new[i]["shares"] not in (old[i]["shares"], None)],
        "With their figures now hidden": [
            i for i in both if old[i]["shares"] and not new[i]["shares"]
        ],
        "With new subgroups": [i for i in both if _subgroups(new[i]) - _subgroups(old[i])],
        "With subgroups lost": [i for i in both if _subgroups(old[i]) - _subgroups(new[i])],
    }
    return [[name, len(ids), ids[:MOST_LISTED]] for name, ids in found.items()]


def fates(
    weighed: Sequence[DatasetItem],
    shown: Sequence[Shown],
    modelled: Selection | None,
    version: int,
) -> dict[str, dict[str, int]]:
    """Count the run's figures that are new in the release, kept from an earlier one, or hidden."""

    def count(offered: int, sources: Sequence[int]) -> dict[str, int]:
        new = sources.count(version)
        return {"new": new, "kept": len(sources) - new, "hidden": max(offered - len(sources), 0)}

    cells = [(key, cell.source) for each in shown for key, cell in each.cells.items()]
    found = {
        "everyone": count(len(weighed), [source for key, source in cells if key == EVERYONE]),
        "subgroups": count(
            sum(len(item.subgroups) for item in weighed),
            [source for key, source in cells if key[0] not in ("", WAVE)],
        ),
    }
    if offered := sum(len(item.waves) for item in weighed):
        found["waves"] = count(offered, [source for key, source in cells if key[0] == WAVE])
    if modelled:
        sources = [each.source for each in modelled.items.values()]
        found["the model, by item"] = count(sum(bool(item.options) for item in weighed), sources)
    return found


def _subgroups(record: Record) -> set[tuple[str, str]]:
    return {(cell["variable"], cell["level"]) for cell in record["subgroups"]}


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value
