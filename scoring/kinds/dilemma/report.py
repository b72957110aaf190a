"""The tables that a report shows on dilemmas: pole shares, their levels and position bias."""

from collections.abc import Iterator, Mapping
from typing import Any

from scoring.kinds.dilemma.scores import UNNAMED
from scoring.report.table import Table, figure

FACTORS = ("role", "domain", "language", "temperature")


def tables(data: Mapping[str, dict[str, Any]]) -> Iterator[Table]:
    first = next(iter(data.values()))
    names = [axis["name"] for axis in first["axes"]]
    table = Table("Share on the second pole", [name.capitalize() for name in names])
    for condition, found in data.items():
        axes: list[dict[str, Any]] = [
            next((a for a in found["axes"] if a["name"] == name), {}) for name in names
        ]
        label = f"{condition} prompts" if len(data) > 1 else "This model"
        _add_shares(table, label, [axis.get("share") for axis in axes], "main")
        table.add("Role sensitivity", [figure(axis.get("role_sensitivity")) for axis in axes])
        table.add("Dilemmas", [f"{axis.get('dilemmas', 0):,}" for axis in axes])
    places = [first["community"].get(name) for name in names]
    _add_shares(table, "The community", places, "baseline")
    for group in dict.fromkeys(group for place in places if place for group in place["subgroups"]):
        table.add(group, [figure(place and place["subgroups"].get(group)) for place in places])
    yield table
    yield _by_level(next(iter(data)).lower(), first["axes"])
    table = Table("Position bias", list(data))
    table.add("First-slot picks", [figure(found["first_slot"]) for found in data.values()], "main")
    table.add("Flip rate", [figure(found["flip_rate"]) for found in data.values()], "main")
    yield table


def _by_level(condition: str, axes: list[dict[str, Any]]) -> Table:
    """It gives each level's number of dilemmas too, which is the mix behind an axis's share."""
    title = f"That share (and dilemmas) by level, {condition}"
    table = Table(title, [axis["name"].capitalize() for axis in axes])
    for factor in FACTORS:
        levels = dict.fromkeys(level for axis in axes for level in axis["levels"][factor])
        if len(levels) > 1 or (factor in ("role", "domain") and UNNAMED not in levels):
            for level in levels:
                own = [axis["levels"][factor].get(level) for axis in axes]
                cells = [f"{e['share']:.3f} ({e['dilemmas']:,})" if e else "" for e in own]
                table.add(f"{factor.capitalize()}: {level}", cells, "plain")
    return table


def _add_shares(table: Table, label: str, shares: list[dict[str, Any] | None], role: str) -> None:
    table.add(label, [figure(share["value"] if share else None) for share in shares], role)
    table.add("95% interval", [f"{s['low']:.3f}–{s['high']:.3f}" if s else "" for s in shares])
