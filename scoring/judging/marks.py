"""Mark a verdict, and work out how far staff and the judge agree."""

from collections import Counter
from dataclasses import dataclass
from itertools import product

from django.db import transaction

from scoring import access
from scoring.judging.models import Grade, Mark, Verdict
from scoring.runs.models import Run
from studies import audit
from studies.models import User


@dataclass(frozen=True)
class Agreement:
    counts: Counter[tuple[int, int]]  # by the judge's grade and the staff's

    @property
    def marks(self) -> int:
        return self.counts.total()

    @property
    def same(self) -> int:
        return sum(self.counts[grade, grade] for grade in Grade.values)

    @property
    def kappa(self) -> float | None:
        """Return Cohen's linearly weighted kappa, or None if both sides gave only one grade."""
        pairs = self.counts.items()
        apart = sum(count * abs(judge - staff) for (judge, staff), count in pairs)
        by_chance = sum(m * n * abs(a[0] - b[1]) for (a, m), (b, n) in product(pairs, pairs))
        return 1 - apart * self.marks / by_chance if by_chance else None

    @property
    def rows(self) -> list[tuple[str, list[int]]]:
        return [(judge.label, [self.counts[judge, staff] for staff in Grade]) for judge in Grade]


def agreement(run: Run) -> Agreement:
    marks = Mark.objects.filter(verdict__run=run)
    return Agreement(Counter(marks.values_list("verdict__grade", "grade")))


@transaction.atomic
def mark(*, verdict: Verdict, grade: int, by: User) -> None:
    """Store a person's mark of one of the judge's verdicts.

    The first mark stands, since the marker may have seen the judge's grade since.
    """
    access.SEE_RUNS.require(by, verdict.run.study)
    _, is_new = verdict.marks.get_or_create(marker=by, defaults={"grade": grade})
    if is_new:
        audit.record("verdict.marked", verdict, study=verdict.run.study, by=by)
