"""Count places in the sample, and work out the quotas and provisional weights that follow."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import NamedTuple

from surveys import sql
from surveys.sampling.population import counted_as, shares_of

# Sample shares start at the targets, as if this many people had come in those proportions.
SMOOTHING = 20


class LevelCount(NamedTuple):
    pk: int
    stratum: str
    label: str
    target: float | None
    assumed_share: float | None
    quota: int | None
    is_hard: bool
    taken: int


@dataclass(frozen=True)
class Sample:
    """Hold how many places each level has taken, as read under the survey's lock."""

    levels: list[LevelCount]

    @classmethod
    def of(cls, study_id: int) -> "Sample":
        found = sql.rows(
            "SELECT l.id, s.name, l.label, l.target, l.assumed_share, l.quota, l.is_hard, l.taken"
            " FROM surveys_level l JOIN surveys_stratum s ON s.id = l.stratum_id"
            " WHERE s.study_id = %s",
            study_id,
        )
        return cls([LevelCount(*row) for row in found])

    def has_room_for(self, demographics: Mapping[str, str]) -> bool:
        """Tell whether no hard quota on any of a person's levels is full."""
        return not any(
            level.is_hard and level.quota is not None and level.taken >= level.quota
            for level in self._levels_of(demographics)
        )

    def shift(self, demographics: Mapping[str, str], by: int) -> None:
        """Take a place in each of a person's levels, or give it back."""
        sql.run_each(
            "UPDATE surveys_level SET taken = taken + %s WHERE id = %s",
            ((by, level.pk) for level in self._levels_of(demographics)),
        )

    def weight(self, demographics: Mapping[str, str]) -> float:
        """Return the product over margins of the target share over the smoothed sample share."""
        return prod(map(self._ratio, self._levels_of(demographics)))

    def _ratio(self, level: LevelCount) -> float:
        peers = self._strata[level.stratum].values()
        shares, taken = shares_of(list(peers)), defaultdict[str, int](int)
        if (own := counted_as(level.label, shares)) not in shares:
            return 1
        for each in peers:
            taken[counted_as(each.label, shares)] += each.taken
        total = sum(taken[label] for label in shares)
        return shares[own] * (total + SMOOTHING) / (taken[own] + SMOOTHING * shares[own])

    def _levels_of(self, demographics: Mapping[str, str]) -> list[LevelCount]:
        found = (levels.get(demographics.get(name, "")) for name, levels in self._strata.items())
        return [level for level in found if level]

    @cached_property
    def _strata(self) -> dict[str, dict[str, LevelCount]]:
        strata = defaultdict[str, dict[str, LevelCount]](dict)
        for level in self.levels:
            strata[level.stratum][level.label] = level
        return strata
