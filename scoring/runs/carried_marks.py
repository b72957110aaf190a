"""Keep staff's marks of a judge's verdicts when their run is carried over."""

from collections.abc import Sequence

from scoring.engine import record
from scoring.engine.kept import key_of
from scoring.engine.protocol import JUDGE, Call
from scoring.judging.models import Mark
from scoring.runs.models import Run


def copy(run: Run, source: Run, calls: Sequence[Call]) -> None:
    """Copy the source's sample of verdicts with its marks, if the judge's calls are all the same.

    Otherwise that sample no longer stands for the run's verdicts, and a new one is drawn.
    """
    verdicts = list(source.verdicts.prefetch_related("marks"))
    if not verdicts or _judged(calls) != _judged(record.load(source.folder).calls):
        return
    for verdict in verdicts:
        names = ("position", "entries", "statement", "attitude", "grade")
        copied = run.verdicts.create(**{name: getattr(verdict, name) for name in names})
        Mark.objects.bulk_create(
            Mark(verdict=copied, marker_id=mark.marker_id, grade=mark.grade)
            for mark in verdict.marks.all()
        )


def _judged(calls: Sequence[Call]) -> set[object]:
    return {key_of(call) for call in calls if call.task == JUDGE}
