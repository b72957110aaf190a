"""Choose the items of a run that may be released: those whose wording still stands approved."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from governance.releases.approvals import Approved
from items.bank.exchange import row_of
from items.kinds import CHECKS
from items.table import items_frame
from studies.models import Study
from surveys.export.tables import with_questions
from tabular.writer import write_table
from weighting.dataset import DatasetItem, read_items_table

_WORDING = ("kind", "text", "options", "answer", "rationale", "difficulty", "details")


def still_approved(
    study: Study, weighed: Sequence[DatasetItem], approved: Approved
) -> dict[int, DatasetItem]:
    """Return them by their place in the run, each with the topic that it has now.

    A story's questions stand or fall with the story.
    """
    current = {item.item_id: item for item in _as_a_run_reads_them(study, approved)}
    kept = {
        place: replace(item, topic=now.topic, provenance=now.provenance)
        for place, item in enumerate(weighed)
        if (now := current.get(item.item_id))
        and all(getattr(now, name) == getattr(item, name) for name in _WORDING)
    }
    ids = {item.item_id for item in kept.values()}
    return {p: item for p, item in kept.items() if item.details.get("story", item.item_id) in ids}


def _as_a_run_reads_them(study: Study, approved: Approved) -> list[DatasetItem]:
    """Return the approved items as a run would read them.

    A run's items went through a table, which tidies their text, so these do too.
    """
    items = study.items.exclude(kind__in=CHECKS).select_related("topic", "approved_revision")
    rows = [
        each
        for item in items
        if item.approved_revision and approved.get(item.code, [0])[0] == item.approved_revision_id
        for each in with_questions(row_of(item, item.approved_revision))
    ]
    if not rows:
        return []
    with TemporaryDirectory() as scratch:
        write_table(items_frame(rows), path := Path(scratch, "items.csv"))
        return read_items_table(path)
