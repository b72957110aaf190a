"""Store an item that a member of staff wrote."""

from dataclasses import replace

from django.db import transaction

from items.dilemmas.study_grid import grid_of
from items.kinds.base import Kind
from items.models import Item
from items.new_items import NewItem, add_items
from items.sources.models import Source
from items.topics.names import topics_named
from items.wording import Wording
from studies import audit
from studies.models import Study, User

WRITTEN_BY_STAFF = "Written by staff"


@transaction.atomic
def compose(
    *,
    study: Study,
    kind: Kind,
    wording: Wording,
    by: User,
    topic: str = "",
    source: Source | None = None,
    twin: Item | None = None,
) -> Item:
    """Add a draft. It takes two approvals like any other, of which its author may give one."""
    if twin:
        original = twin.revision.wording
        wording = replace(wording, options=original.options, details=original.details)
    if kind.has_grid:
        wording = replace(wording, details=grid_of(study).respelt(wording.details))
    Study.lock(study.pk)
    latest = study.items.filter(current_revision__author=by).order_by("pk").last()
    typed = (kind.name, wording, source, twin)
    if latest and (latest.kind, latest.revision.wording, latest.source, latest.twin) == typed:
        return latest
    named = topics_named(study, [topic]).get(topic)
    new = NewItem(
        kind.name, wording, topic=named, source=source, twin=twin, provenance=WRITTEN_BY_STAFF
    )
    (item,) = add_items(study=study, new=[new], by=by)
    audit.record("item.written", item, study=study, by=by)
    return item
