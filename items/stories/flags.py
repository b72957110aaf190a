"""Work out whether a story is flagged.

That is done when it is shown, so no way into the bank can skip it.
"""

from dataclasses import dataclass

from items.kinds import story
from items.models import Item
from items.stories.models import Criterion, Verdict

RUNS = 3
MAJORITY = RUNS // 2 + 1


@dataclass(frozen=True)
class Result:
    """Hold one model's runs of one check."""

    criterion: Criterion
    model: str
    verdicts: list[Verdict]

    @property
    def passes(self) -> int:
        return sum(verdict.passes for verdict in self.verdicts)

    @property
    def has_passed(self) -> bool:
        return self.passes >= MAJORITY

    @property
    def has_failed(self) -> bool:
        return len(self.verdicts) - self.passes >= MAJORITY


@dataclass(frozen=True)
class Standing:
    results: list[Result]
    shortfall: str

    @property
    def failed(self) -> list[Criterion]:
        """Return the checks that failed with any model, so that asking another clears nothing."""
        failed = {result.criterion for result in self.results if result.has_failed}
        return [criterion for criterion in Criterion if criterion in failed]

    @property
    def undecided(self) -> list[Criterion]:
        """Return the checks on which no model has a majority of runs either way."""
        decided = {each.criterion for each in self.results if each.has_passed or each.has_failed}
        return [criterion for criterion in Criterion if criterion not in decided]

    @property
    def is_flagged(self) -> bool:
        return bool(self.shortfall or self.failed or self.undecided)

    @property
    def finished_by(self) -> set[str]:
        """Return the models that have made every run of every check."""
        unfinished = {each.model for each in self.results if len(each.verdicts) < RUNS}
        return {each.model for each in self.results} - unfinished


def standing_of(item: Item) -> Standing | None:
    """Return the checks' results on an item's present wording, or None if it is no story."""
    if item.kind != story.KIND.name:
        return None
    verdicts = sorted(item.revision.verdicts.all(), key=lambda verdict: verdict.number)
    results = [
        Result(each, model, [v for v in verdicts if (v.model, v.criterion) == (model, each)])
        for model in sorted({verdict.model for verdict in verdicts})
        for each in Criterion
    ]
    return Standing(results, story.shortfall(item.revision.wording))
