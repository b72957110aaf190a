"""Gather the leaderboard's one table: every model against the scores that a newcomer needs."""

from dataclasses import dataclass
from functools import cached_property

from governance.releases.models import Release
from scoring.kinds.registry import SUBGROUP_SCORE
from scoring.leaderboard import ranks
from scoring.leaderboard.ranks import Entry, Measure
from scoring.leaderboard.verdict import Verdict
from scoring.runs.models import Run

# These vary another score, or rest on a judge. Each has its own page, under Method.
UNDER_METHOD = {"n_sva", "attitude_f1", "selection_f1", "extraction_recall"}


@dataclass(frozen=True)
class Column:
    """A column holds one score's entries, by the number of their run."""

    measure: Measure
    entries: dict[int, Entry]

    @cached_property
    def verdict(self) -> Verdict:
        return Verdict.of(list(self.entries.values()))

    def of(self, run: Run) -> Entry | None:
        """Return the run's entry, unless it has none that can be trusted."""
        entry = self.entries.get(run.number)
        return entry if entry and not entry.unranked else None


def columns(
    release: Release, measures: list[Measure], condition: str, most: int | None = None
) -> list[Column]:
    """Return the leading score's column, and then those of the others that any model has.

    A score on too few items to be trusted is left out, unless the release has no other.
    """
    measures = sorted(measures, key=lambda each: each.name != SUBGROUP_SCORE)
    plain = [m for m in measures if m.name not in UNDER_METHOD and not m.scorer.warning(m.items)]
    found: list[Column] = []
    for measure in (plain or measures[:1])[:most]:
        own, uploads = ranks.entries(release, measure.name, condition)
        entries = {entry.score.run.number: entry for entry in (*own, *uploads)}
        if not found or any(not entry.unranked for entry in entries.values()):
            found.append(Column(measure, entries))
    return found


def runs_in(found: list[Column]) -> list[Run]:
    """Return the runs in the order of the leading score, and then any that lack it."""
    entries = [*found[0].verdict.entries, *(e for each in found for e in each.entries.values())]
    return list(dict.fromkeys(entry.score.run for entry in entries))


def beating_elsewhere(found: list[Column]) -> list[tuple[Measure, Run]]:
    """If no model beats a constant on the leading score, return the others on which one does."""
    lead, *others = found
    return [
        (column.measure, column.verdict.beating[0].score.run)
        for column in others
        if column.verdict.beating and not lead.verdict.beating
    ]


def upsets(found: list[Column]) -> list[tuple[Measure, Run]]:
    """Return the other scores on which a model is clearly above the table's first, with it."""
    lead, *others = found
    if not lead.verdict.entries:
        return []
    upset = []
    for column in others:
        own = column.of(lead.verdict.first.score.run)
        if own and own.rank and own.rank > 1:
            above = (entry.score.run for entry in column.verdict.entries)
            upset.append((column.measure, next(run for run in above if run not in own.ties)))
    return upset
