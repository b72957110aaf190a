"""Choose the items of a run whose wording still stands approved, and their translations."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from governance.releases.approvals import Approved
from items.bank.exchange import row_of
from items.kinds import CHECKS
from items.table import items_frame
from items.translations import lookup
from studies.models import Study
from surveys.export.tables import with_questions
from tabular.writer import write_table
from weighting.dataset import DatasetItem, Translation, read_items_table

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


def with_translations(study: Study, items: Sequence[DatasetItem]) -> list[DatasetItem]:
    """Give each item the approved translations of the very wording that the run weighed."""
    stored = study.items.exclude(approved_revision=None).values_list(
        "code", "approved_revision__text", "approved_revision__options", "approved_revision"
    )
    revisions = {(code, text, tuple(options)): pk for code, text, options, pk in stored}
    approved = study.items.values_list("approved_revision", flat=True)
    languages = {code: lookup.approved(approved, code) for code in study.other_languages}

    def translations(item: DatasetItem) -> tuple[Translation, ...]:
        revision = revisions.get((item.item_id, item.text, item.options))
        return tuple(
            Translation(language=code, text=found[revision].text, options=found[revision].options)
            for code, found in languages.items()
            if revision in found
        )

    return [replace(item, translations=translations(item)) for item in items]
