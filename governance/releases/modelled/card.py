"""Gather what the data card says of a release's modelled figures.

It gives no group's size. Groups without figures are named from the study's questions, so the list
does not tell whether anyone is in them.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from statistics import median
from typing import Any

import numpy as np

from governance.releases.disclosure import Key
from governance.releases.modelled.figures import ALL_PEOPLE
from governance.releases.modelled.fit import name_of
from governance.releases.modelled.selection import Selection, common_variables
from studies.models import Study
from tabular.smallest_cell import SMALLEST_MODELLED_GROUP
from weighting.inputs.targets import level_key


def described(study: Study, selection: Selection) -> dict[str, Any] | None:
    """Describe the groups with figures, those without, and the releases that worked them out."""
    if not selection.items:
        return None
    variables = selection.variables
    fits = [selection.fits[version] for version in sorted(selection.fits)]
    checks = {(variable, level): said for fit in fits for variable, level, said in fit["checks"]}
    widths: dict[Key, list[int]] = {}
    for each in selection.items.values():
        _, low, high = each.percents[:, :, each.percents[0, 0].argmax()].T
        for group, width in zip(each.groups, (high - low).tolist(), strict=True):
            widths.setdefault(group, []).append(width)
    offered = common_variables(fits[-1], variables)
    inseparable = [
        (variable, level)
        for variable, level in fits[-1]["inseparable"]
        if variable in offered and (variable, level) not in widths
    ]
    accounted = {(variable, level_key(level)) for variable, level in (*widths, *inseparable)}
    missing = [
        group
        for group in _asked_about(study, variables)
        if (group[0], level_key(group[1])) not in accounted
    ]
    return {
        "items": len(selection.items),
        "smallest": SMALLEST_MODELLED_GROUP,
        "sources": sorted(Counter(each.source for each in selection.items.values()).items()),
        "groups": [
            {
                "name": name_of(group),
                "is_everyone": group == ALL_PEOPLE,
                "items": len(own),
                "bound": int(np.ceil(median(own) / 2)),
                **checks[group],
            }
            for group, own in widths.items()
        ],
        "too_small": [name_of(group) for group in missing if group[0] in offered],
        "waiting": [name_of(group) for group in missing if group[0] not in offered],
        "inseparable": list(map(name_of, inseparable)),
    }


def _asked_about(study: Study, variables: Mapping[str, str]) -> Iterator[Key]:
    for stratum in study.strata.filter(name__in=list(variables)).prefetch_related("levels"):
        yield from ((stratum.name, level.label) for level in stratum.levels.all())
    yield from ((name, name) for name, digest in variables.items() if digest)
