"""Sum up what a release changes, for those who decide on it."""

from collections.abc import Collection, Sequence
from typing import Any

from governance.releases.records import WORDING, Record
from weighting.dataset import DatasetItem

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
    weighed: Sequence[DatasetItem], released: Sequence[Record], version: int
) -> dict[str, dict[str, int]]:
    """Count the run's figures that are new in the release, kept from an earlier one, or hidden."""

    def count(offered: int, cells: Sequence[Record]) -> dict[str, int]:
        new = sum(cell["figures_from"] == version for cell in cells)
        return {"new": new, "kept": len(cells) - new, "hidden": max(offered - len(cells), 0)}

    return {
        "everyone": count(len(weighed), [record for record in released if record["shares"]]),
        "subgroups": count(
            sum(len(item.subgroups) for item in weighed),
            [cell for record in released for cell in record["subgroups"]],
        ),
    }


def _subgroups(record: Record) -> set[tuple[str, str]]:
    return {(cell["variable"], cell["level"]) for cell in record["subgroups"]}


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value
