"""What the intervals allow the leaderboard to say of its ranked models."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from scoring.leaderboard.ranks import Entry
from scoring.runs import comparison
from scoring.runs.comparison import Gap
from scoring.stats.verdicts import BeatsConstant


class Standing(StrEnum):
    """A standing says how a model does against the best constant answer."""

    BETTER = "better"
    WORSE = "worse"
    LEVEL = "level"  # The interval of its skill holds zero.
    IMPOSSIBLE = "impossible"  # The constant answer earns the best possible score.
    UNKNOWN = "unknown"  # The score has no skill, or the run was stored without it.


def standing(entry: Entry) -> Standing:
    """Return the entry's standing, which is better or worse only if its whole interval is."""
    if entry.beats_constant is BeatsConstant.IMPOSSIBLE:
        return Standing.IMPOSSIBLE
    if not entry.skill:
        return Standing.UNKNOWN
    return {1: Standing.BETTER, 0: Standing.LEVEL, -1: Standing.WORSE}[Gap(**entry.skill).sign]


@dataclass(frozen=True)
class Verdict:
    """A verdict rests on the ranked entries of one score, the highest first."""

    entries: Sequence[Entry]

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> "Verdict":
        ranked = (entry for entry in entries if entry.rank)
        return cls(sorted(ranked, key=lambda entry: -entry.score.value))

    @property
    def first(self) -> Entry:
        return self.entries[0]

    @property
    def rival(self) -> Entry | None:
        """Return the highest entry that ties with the first, or else the second."""
        others = self.entries[1:]
        tied = (entry for entry in others if entry.score.run in self.first.ties)
        return next(tied, others[0] if others else None)

    @property
    def lead(self) -> Gap | None:
        """Return the first's score less its rival's, with the paired interval."""
        return comparison.gaps(self.first.score, [self.rival.score])[0] if self.rival else None

    @property
    def has_leader(self) -> bool:
        """Tell whether the first is clearly above every other.

        Each comparison must hold, so picking the first of many adds no false claims.
        """
        return len(self.entries) > 1 and not self.first.ties

    @property
    def beating(self) -> list[Entry]:
        """Return the entries that clearly beat the constant answer."""
        return [entry for entry in self.entries if standing(entry) is Standing.BETTER]

    @property
    def phrase(self) -> str:
        """Return the name of the sentence on who is closest, and who beats a constant answer."""
        standings = {standing(entry) for entry in self.entries}
        order = "alone" if len(self.entries) == 1 else "leads" if self.has_leader else "tied"
        if standings == {Standing.WORSE}:
            return f"{order}_worse"
        if standings <= {Standing.WORSE, Standing.LEVEL}:
            return f"{order}_level"
        if order == "tied" and self.beating:
            return "tied_better" if standings == {Standing.BETTER} else "tied_some"
        return f"{order}_better" if standing(self.first) is Standing.BETTER else order
