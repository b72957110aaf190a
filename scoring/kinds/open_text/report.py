"""The tables that a report shows on open text: the values that differ, and the subgroups."""

from collections.abc import Iterator, Mapping
from typing import Any

from scoring.report.table import Table
from scoring.stats.intervals import Estimate

MOST_CODES = 6


def tables(data: Mapping[str, dict[str, Any]]) -> Iterator[Table]:
    condition, found = next(iter(data.items()))
    if not found:
        return
    for sign, verb in ((1, "overstates"), (-1, "leaves out or understates")):
        table = Table(f"Values that it {verb}, {condition.lower()}", ["People", "Model"])
        clear = [code for code in found["codes"] if Estimate(**code["gap"]).sign == sign]
        for code in sorted(clear, key=lambda code: -abs(code["gap"]["value"]))[:MOST_CODES]:
            table.add(code["name"], [f"{code['human']:.0%}", f"{code['model']:.0%}"], "plain")
        yield table
    table = Table(f"Open text by subgroup, {condition.lower()}", ["Score", "95% interval"])
    for group in found["groups"]:
        cells = [f"{group['score']:z.1f}", f"{group['low']:z.1f} to {group['high']:z.1f}"]
        table.add(f"{group['variable']}: {group['level']}", cells, "plain")
    yield table
