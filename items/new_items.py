"""Add new items and new wordings, by one way whether they are typed, imported or drafted."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.utils.crypto import get_random_string

from items import access, passages, quotas, signals
from items.bulk_insert import fill_column, insert_objects
from items.kinds import KINDS
from items.kinds.base import CODE_LETTERS
from items.models import Item, Revision
from items.sources.models import Source
from items.topics.models import Topic
from items.wording import Wording
from studies.models import Study, User


@dataclass(frozen=True)
class NewItem:
    kind: str
    wording: Wording
    code: str = ""  # made up if blank
    topic: Topic | None = None
    twin: Item | None = None
    provenance: str = ""
    source: Source | None = None
    model: str = ""
    prompt_version: str = ""
    rank: int = 0


def add_items(*, study: Study, new: Sequence[NewItem], by: User | None) -> list[Item]:
    """Store items as drafts. The caller records the audit entry, since it knows the occasion."""
    return store_items(study=study, items=[unsaved_item(study, each, by) for each in new], by=by)


def unsaved_item(study: Study, new: NewItem, by: User | None) -> Item:
    """Build an item and its first revision. This is the slow half of adding, and needs no lock."""
    facts = {name: fact for name, fact in vars(new).items() if name not in ("wording", "code")}
    item = Item(study=study, code=new.code or _unused_code(study, new.kind), **facts)
    item.current_revision = revision_of(item, new.wording, number=1, by=None if new.model else by)
    return item


@transaction.atomic
def store_items(*, study: Study, items: list[Item], by: User | None) -> list[Item]:
    """Store what `unsaved_item` made. An item's twin may be another of these."""
    access.WRITE.require(by, study)
    Study.lock(study.pk)
    topics = study.topics.in_bulk({item.topic_id for item in items if item.topic_id})
    for item in items:
        item.is_held = quotas.holds(topics.get(item.topic_id), item)
    revisions = [item.revision for item in items]
    insert_objects(Item, items)
    unworded = Item.objects.filter(current_revision=None)
    item_keys = list(unworded.order_by("pk").values_list("pk", flat=True))
    for item, revision, key in zip(items, revisions, item_keys, strict=True):
        item.pk = key
        revision.item = item
    insert_objects(Revision, revisions)
    first = Subquery(Revision.objects.filter(item=OuterRef("pk")).values("pk"))
    revision_keys = list(unworded.order_by("pk").values_list(first, flat=True))
    unworded.update(current_revision=first)
    for item, revision, key in zip(items, revisions, revision_keys, strict=True):
        revision.pk = key
        item.current_revision = revision
    late = [item for item in items if item.rules.has_twin and not item.twin_id]
    for item in late:
        item.twin = item.twin  # It had no key when it was first assigned.
    fill_column(Item, "twin_id", {item.pk: item.twin_id for item in late})
    signals.worded.send(Item, items=items)
    return items


def revision_of(item: Item, wording: Wording, *, number: int, by: User | None) -> Revision:
    """Return an unsaved revision, flagged if it quotes what the item's source does not say."""
    source = item.source if wording.passage else None
    misquotes = source is not None and passages.locate(wording.passage, source.text) is None
    parts = vars(wording) | {"options": tuple(wording.options)}
    return Revision(item=item, number=number, author=by, misquotes=misquotes, **parts)


def _unused_code(study: Study, kind: str) -> str:
    """Return a random code, which never collides with a numbered series imported later."""
    while True:
        code = f"{KINDS[kind].code_prefix}-{get_random_string(6, CODE_LETTERS)}"
        if not study.items.filter(code=code).exists():
            return code
