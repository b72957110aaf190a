"""Take people who withdrew out of a stored run, and in the end everybody."""

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path

from django.db import transaction
from django.db.models import Count, F

from studies.models import Study
from surveys import keys
from surveys.dashboard.cells import BATCH
from tabular.staging import staged_file
from weighting.runs.models import Run

# A run's files with a row for each person. Each row is one line, and starts with their id.
PERSONAL = ("weights.csv", "replicates.csv", "people.csv")
# Those that hold nothing of any respondent.
IMPERSONAL = ("items.csv", "targets.csv")

Lock = Callable[[], AbstractContextManager[None]]


class _Overtaken(Exception):
    pass


def is_whole(folder: Path, respondents: int) -> bool:
    """Nobody who was weighed has withdrawn since."""
    return (folder / "people.csv").read_bytes().count(b"\n") == respondents + 1


def forget(folder: Path, exported_ids: Collection[str], lock: Lock = nullcontext) -> None:
    """`lock` is held only to swap a file in, since rewriting a large one takes seconds."""
    gone = {each.encode() for each in exported_ids}
    for path in filter(Path.exists, (folder / name for name in PERSONAL if gone)):
        while not _rewrite(path, gone, lock):
            pass


def forget_in_runs(study: Study, exported_ids: Collection[str]) -> None:
    for run in study.weighting_runs.select_related("job"):
        forget(run.folder, exported_ids, partial(_locked, run))


def withdrawn_ids(study: Study) -> set[str]:
    return set(map(keys.exported_id, study.tombstones.values_list("pk", flat=True)))


def forget_missed() -> None:
    """The count finds a withdrawal whose process died before it had reached every run."""
    counted = Run.objects.annotate(withdrawn=Count("study__tombstones"))
    for run in counted.filter(withdrawn__gt=F("withdrawals")).select_related("study", "job"):
        gone = withdrawn_ids(run.study)
        forget(run.folder, gone, partial(_locked, run))
        Run.objects.filter(pk=run.pk).update(withdrawals=len(gone))


def forget_all(run: Run) -> None:
    """Delete a run's rows and its results, and keep its settings and totals.

    Even a share of everyone goes: set against another run or a release, it gives away the few
    people by whom the two differ.
    """
    for path in run.folder.glob("[!.]*"):
        if path.name in PERSONAL:
            with path.open("rb") as rows:
                heading, has_more = rows.readline(), rows.read(1)
            if has_more:
                with staged_file(path) as draft:
                    draft.write_bytes(heading)
        elif path.name not in IMPERSONAL:
            path.unlink(missing_ok=True)
    kept = {
        "summary": run.summary | {"warnings": []},
        "exclusions": {
            unit: {reason: count for reason, count in reasons.items() if count >= BATCH}
            for unit, reasons in run.exclusions.items()
        },
    }
    if (run.summary, run.exclusions) != (kept["summary"], kept["exclusions"]):
        Run.objects.filter(pk=run.pk).update(**kept)


@contextmanager
def _locked(run: Run) -> Iterator[None]:
    with transaction.atomic():
        Run.objects.select_for_update().get(pk=run.pk)
        yield


def _rewrite(path: Path, gone: set[bytes], lock: Lock) -> bool:
    """False if another withdrawal came between, whose row this would write back."""
    lines = path.read_bytes().splitlines(keepends=True)
    kept = [line for line in lines if line.partition(b",")[0] not in gone]
    if len(kept) == len(lines):
        return True
    try:
        with ExitStack() as until_swapped, staged_file(path) as draft:
            draft.write_bytes(b"".join(kept))
            until_swapped.enter_context(lock())
            # These files only ever shrink.
            if path.stat().st_size != sum(map(len, lines)):
                raise _Overtaken
    except _Overtaken:
        return False
    return True
