"""Mark a verdict, and work out how far staff and the judge agree."""

from collections import Counter
from dataclasses import dataclass
from itertools import product

from django.db import transaction

from scoring import access
from scoring.judging.models import Grade, Mark, Verdict
from scoring.runs.models import Run
from studies import audit
from studies.errors import Refused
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


def agreement(run: Run, *, without: Mark | None = None) -> Agreement:
    marks = Mark.objects.filter(verdict__run=run).exclude(pk=without.pk if without else 0)
    return Agreement(Counter(marks.values_list("verdict__grade", "grade")))


@transaction.atomic
def mark(*, verdict: Verdict, grade: int, by: User) -> None:
    """Store a person's mark of one of the judge's verdicts.

    A second mark does not replace it, since the marker may have seen the judge's grade since.
    """
    access.SEE_RUNS.require(by, verdict.run.study)
    _, is_new = verdict.marks.get_or_create(marker=by, defaults={"grade": grade})
    if is_new:
        audit.record("verdict.marked", verdict, study=verdict.run.study, by=by)


def latest(run: Run, marker: User) -> Mark | None:
    """Return the one mark of this person's that they can still undo."""
    return Mark.objects.filter(verdict__run=run, marker=marker).order_by("pk").last()


@transaction.atomic
def unmark(*, verdict: Verdict, by: User) -> None:
    """Undo a person's latest mark. The page keeps it out of the table, so they are still blind."""
    access.SEE_RUNS.require(by, verdict.run.study)
    if (own := verdict.marks.filter(marker=by).first()) is None:
        return
    if own != latest(verdict.run, by):
        raise Refused("That mark stands, since the table has shown you how it compares.")
    Mark.objects.filter(pk=own.pk).delete()
    audit.record("verdict.mark_undone", verdict, study=verdict.run.study, by=by)
