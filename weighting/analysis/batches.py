"""Decide which figures of a new analysis reach staff who may not see rows.

A figure is replaced only when the number of people behind it differs by ten or more from the
number behind each version of it that was ever shown. Two groups whose sizes differ by ten do differ
by ten people, whoever joined, withdrew or was imported again, so no list of people is needed.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from surveys.dashboard.cells import BATCH
from tabular.smallest_cell import SMALLEST_CELL
from weighting.analysis.evidence import (
    PARTS,
    Comparison,
    Evidence,
    Option,
    shown_ability,
)


@dataclass
class History:
    """Record the sizes of the groups behind what was shown.

    Items are named by their revision's id.
    """

    people: list[int] = field(default_factory=list)
    asked: dict[str, int] = field(default_factory=dict)  # at the latest batch
    sizes: dict[str, list[list[int]]] = field(default_factory=dict)  # by figure
    is_unweighted: dict[str, bool] = field(default_factory=dict)

    def is_due(self, people: int, found: Mapping[str, Evidence]) -> bool:
        """Say whether ten people have come, gone or answered more since the latest batch."""
        return all(abs(people - then) >= BATCH for then in self.people) or any(
            evidence["asked"] - self.asked.get(item, 0) >= BATCH for item, evidence in found.items()
        )

    def advance(
        self,
        people: int,
        found: Mapping[str, Evidence],
        shown: Mapping[str, Evidence],
        is_unweighted: bool,
    ) -> dict[str, Evidence]:
        """Record a batch, and return what to show in the place of `shown`."""
        self.people.append(people)
        self.asked |= {item: evidence["asked"] for item, evidence in found.items()}
        merged = {
            item: self._merge(item, new, shown.get(item), is_unweighted)
            for item, new in found.items()
        }
        return {item: evidence for item, evidence in merged.items() if evidence}

    def _merge(
        self, item: str, new: Evidence, old: Evidence | None, is_unweighted: bool
    ) -> Evidence | None:
        """A part waits for the wider one, or its moving would tell that one person did not skip."""
        if not self._admit(f"{item} asked", [new["asked"]]):
            return old
        merged: dict[str, Any] = dict(new)
        if not self._admit(f"{item} rated", [new["rated"]]):
            merged |= _part("rated", old)
        if self._admit(f"{item} answers", [new["answers"]]):
            self.is_unweighted[item] = is_unweighted
            merged["options"] = self._options(item, new, old)
            merged["comparisons"] = self._comparisons(item, new, old)
        else:
            merged |= _part("answers", old)
        return cast(Evidence, merged)

    def _options(self, item: str, new: Evidence, old: Evidence | None) -> list[Option]:
        """An option's ability rests on those who chose it."""
        before = dict(enumerate(map(shown_ability, old["options"] if old else [])))
        options = []
        for place, option in enumerate(new["options"]):
            ability = shown_ability(option)
            if ability and not self._admit(f"{item} option {place}", [option["count"]]):
                ability = before.get(place)
            options.append(Option(count=option["count"], share=option["share"], ability=ability))
        return options

    def _comparisons(self, item: str, new: Evidence, old: Evidence | None) -> list[Comparison]:
        """A comparison rests on two groups, and subtraction gives everybody else."""
        before = {_name(each): each for each in (old["comparisons"] if old else [])}
        kept = []
        for each in new["comparisons"]:
            sizes = {each["focal"]: each["n_focal"], each["reference"]: each["n_reference"]}
            groups = [sizes[level] for level in sorted(sizes)]
            if self._admit(f"{item} {_name(each)}", groups, rest=new["answers"] - sum(groups)):
                kept.append(each)
            elif _name(each) in before:
                kept.append(before[_name(each)])
        return kept

    def _admit(self, figure: str, groups: list[int], rest: int = 0) -> bool:
        """Say whether a figure on groups of these sizes may replace the last, and if so note it."""
        for *then, rest_then in self.sizes.get(figure, []):
            moves = [abs(now - size) for now, size in zip(groups, then, strict=True)]
            if min(moves) < BATCH or 0 < abs(rest - rest_then) < BATCH:
                return False
        if min(groups) >= SMALLEST_CELL:  # or else no page shows it
            self.sizes.setdefault(figure, []).append([*groups, rest])
        return True


def _part(base: str, evidence: Evidence | None) -> dict[str, Any]:
    """Return a count and the figures that rest on it, which are empty without evidence."""
    empty = {base: 0, **PARTS[base]}
    return {name: dict(evidence)[name] for name in empty} if evidence else empty


def _name(comparison: Comparison) -> str:
    """Name a pair of groups alike, whichever of them is the larger and so the reference."""
    return repr([comparison["stratum"], *sorted([comparison["focal"], comparison["reference"]])])
