"""Pack every group's modelled figures for the report, whose script draws them on demand.

As markup, 10,000 items in 50 groups would take hundreds of megabytes. Packed, they take ten.
"""

from base64 import b64encode
from typing import Any

import numpy as np

from tabular.plurals import counted
from tabular.smallest_cell import SMALLEST_CELL
from weighting.result import Weighing


def packed_figures(run: Weighing) -> list[str]:
    """Return each item's figures in base 64, with a byte for each whole percentage.

    They run by group, then by option, and then as share, low and high. An interval is rounded
    outward, so that it never looks narrower than it is.
    """
    if not run.modelled:
        return []
    packed = np.empty((len(run.modelled), len(run.modelled[0].figures.share), 3), np.uint8)
    for own, group in zip(packed, run.modelled, strict=True):
        found = group.figures
        share, low, high = (100 * np.array([found.share, found.low, found.high])).round(6)
        own[:] = np.nan_to_num([share.round(), np.floor(low), np.ceil(high)]).T
    return [b64encode(packed[:, own].tobytes()).decode() for _, own in run.item_columns()]


def group_labels(run: Weighing) -> list[dict[str, Any]]:
    """Return what the script says of each group, in the order of `packed_figures`."""
    named = {each.grouping.variable for each in run.breakdowns if each.grouping.is_named_group}
    return [
        {"heading": "", "name": verdict.name, "isAlike": False}
        if verdict.is_everyone
        else {
            "heading": "Named groups" if group.variable in named else group.variable,
            "name": _name(group.level, group.people),
            "isAlike": verdict.is_checked and not verdict.differs,
        }
        for group, verdict in zip(run.modelled, run.verdicts, strict=True)
    ]


def _name(level: str, people: int) -> str:
    if people >= SMALLEST_CELL:
        return level
    return f"{level} (only {counted(people, 'person', 'people')}: too few to quote)"
