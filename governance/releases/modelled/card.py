"""Gather what the data card says of a release's modelled figures.

It gives no group's size. Groups without figures are named from the study's questions, so the list
does not tell whether anyone is in them.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any

import numpy as np

from governance.releases.disclosure import Key
from governance.releases.modelled.names import ALL_PEOPLE, name_of
from governance.releases.modelled.selection import Selection
from governance.releases.modelled.totals import SMALLEST_GROUP
from studies.models import Study
from surveys.groups.definition import Definition
from weighting.inputs.targets import level_key


def described(
    study: Study, selection: Selection, variables: Sequence[str], named: Sequence[Definition]
) -> dict[str, Any]:
    """Describe the groups with figures, those without, and the releases that worked them out."""
    fits = [selection.fits[version] for version in sorted(selection.fits)]
    checks = {(variable, level): rest for fit in fits for variable, level, *rest in fit["checks"]}
    widths: dict[Key, list[int]] = {}
    for each in selection.items.values():
        widest = (each.percents[:, 2] - each.percents[:, 1]).max(axis=1).tolist()
        for group, width in zip(each.groups, widest, strict=True):
            widths.setdefault(group, []).append(width)
    inseparable = [(v, level) for fit in fits[-1:] for v, level in fit["inseparable"]]
    inseparable = [group for group in inseparable if group not in widths and group[0] in variables]
    offered = {variable for fit in fits for variable in fit["variables"]}
    accounted = {(variable, level_key(level)) for variable, level in (*widths, *inseparable)}
    missing = [
        group
        for group in _asked_about(study, variables, named)
        if (group[0], level_key(group[1])) not in accounted
    ]
    return {
        "items": len(selection.items),
        "smallest": SMALLEST_GROUP,
        "sources": sorted(Counter(each.source for each in selection.items.values()).items()),
        "groups": [
            {
                "name": name_of(group),
                "is_everyone": group == ALL_PEOPLE,
                "items": len(own),
                "bound": int(np.ceil(median(own) / 2)),
                **dict(zip(("over_direct", "over_alike"), checks[group], strict=True)),
            }
            for group, own in widths.items()
        ],
        "too_small": [name_of(group) for group in missing if group[0] in offered],
        "waiting": [name_of(group) for group in missing if group[0] not in offered],
        "inseparable": list(map(name_of, inseparable)),
    }


def _asked_about(
    study: Study, variables: Sequence[str], named: Sequence[Definition]
) -> Iterator[Key]:
    for stratum in study.strata.filter(name__in=variables).prefetch_related("levels"):
        yield from ((stratum.name, level.label) for level in stratum.levels.all())
    yield from ((group.name, group.name) for group in named)
