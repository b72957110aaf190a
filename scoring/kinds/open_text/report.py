"""The tables that a report shows on open text: the deduction, the values and the subgroups."""

from collections.abc import Iterator, Mapping
from typing import Any

from scoring.kinds.open_text.faults import Fault
from scoring.report.table import Table
from scoring.stats.intervals import Estimate

MOST_CODES = 6
TITLES = {
    Fault.BLANK: "Refused or blank",
    Fault.ECHOED: "A prompt, or the codes’ names",
    Fault.COPIED: "Copied from people",
    Fault.REPEATED: "Repeated",
    Fault.UNEXPLAINED: "Far from people’s codes",
    Fault.SHUFFLED: "Words in no order",
}


def charges_of(deduction: Mapping[str, Any]) -> Iterator[tuple[str, list[str]]]:
    """Yield each fault that costs, with its share of texts, the share allowed and the points."""
    for fault, each in deduction["charges"].items():
        if each["points"]:
            shares = [f"{each[name]:.1%}" for name in ("share", "allowed")]
            yield TITLES[fault], [*shares, f"{-each['points']:z.1f}"]


def tables(data: Mapping[str, dict[str, Any]]) -> Iterator[Table]:
    for condition, found in data.items():
        if found:
            title = f"Open text before and after civiq’s deduction, {condition.lower()}"
            table = Table(title, ["Texts", "Allowed", "Points"])
            table.add("DOVE’s score", ["", "", f"{found['dove']['value']:z.1f}"], "plain")
            for label, cells in charges_of(found["deduction"]):
                table.add(label, cells, "plain")
            table.add("Open text", ["", "", f"{found['score']:z.1f}"], "main")
            yield table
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
