"""A model's scores against each group's own shares, and which of its gaps deserve to be named."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from scoring.kinds.registry import CHOICES, SUBGROUP_SCORE
from scoring.stats.group_cells import sources_of
from scoring.stats.intervals import FEW_ITEMS, Estimate, clusters_of
from scoring.stats.verdicts import LEAST_GAP, Verdict
from weighting import group_order
from weighting.dataset import DatasetItem
from weighting.model_verdicts import name_of


@dataclass(frozen=True)
class Subgroup:
    """This holds a model's scores against one group's shares, by score.

    `gaps` are its scores less everyone's on the same items, since a group may lack some. A modelled
    gap is confirmed if the group's direct cells give the same verdict of worse or better.
    """

    variable: str
    level: str
    is_modelled: bool
    items: int
    scores: dict[str, Estimate]
    gaps: dict[str, Estimate]
    is_confirmed: bool = False

    @property
    def name(self) -> str:
        return name_of(self.variable, self.level)

    @property
    def score(self) -> Estimate:
        return self.scores[SUBGROUP_SCORE]

    @property
    def gap(self) -> Estimate:
        return self.gaps[SUBGROUP_SCORE]

    @property
    def verdict(self) -> Verdict:
        if self.items < FEW_ITEMS:
            return Verdict.UNCLEAR
        if self.gap.sign and abs(self.gap.value) >= LEAST_GAP:
            return Verdict.BETTER if self.gap.sign > 0 else Verdict.WORSE
        if max(-self.gap.low, self.gap.high) < LEAST_GAP:
            return Verdict.SMALL
        return Verdict.SLIGHT if self.gap.sign else Verdict.UNCLEAR


def subgroups_of(
    items: Sequence[DatasetItem], chosen: Mapping[str, Sequence[int | None]]
) -> list[Subgroup]:
    """Score the options `chosen` under each prompt against each group, on the value items.

    A group is scored on its modelled figures if it has any, and on its direct cells otherwise.
    """
    items = [i for i in items if i.shares and CHOICES[i.kind].main_score == SUBGROUP_SCORE]
    if not (sources := sources_of(items, chosen)):
        return []
    from scoring.stats.group_errors import estimates  # Only this needs SciPy.

    clusters = np.unique(clusters_of(items)[1], return_inverse=True)[1]
    looks = sum(len(source.groups) for source in sources)
    found: list[Subgroup] = []
    for source in sources:
        own: dict[int, Subgroup] = {}
        for name in source.by_score:
            for number, count, score, gap in estimates(source, name, clusters, looks):
                new = Subgroup(*source.groups[number], source.is_modelled, count, {}, {})
                group = own.setdefault(number, new)
                if name == SUBGROUP_SCORE:
                    group = own[number] = replace(group, items=count)
                group.scores[name], group.gaps[name] = score, gap
        # Options with no order lack the score by which groups are compared.
        found += [group for group in own.values() if SUBGROUP_SCORE in group.scores]
    if any(group.is_modelled and group.verdict.is_named for group in found):
        direct = subgroups_of([replace(item, modelled=()) for item in items], chosen)
        counted = {(g.variable, g.level, g.verdict) for g in direct if g.verdict.is_named}
        found = [
            replace(g, is_confirmed=g.is_modelled and (g.variable, g.level, g.verdict) in counted)
            for g in found
        ]
    variables = list(dict.fromkeys(group.variable for group in found))
    in_order = group_order.merged(
        tuple((cell["variable"], cell["level"]) for cell in cells)
        for item in items
        for cells in (item.modelled, item.subgroups)
    )
    places = {key: place for place, key in enumerate(in_order)}
    return sorted(found, key=lambda g: (variables.index(g.variable), places[g.variable, g.level]))
