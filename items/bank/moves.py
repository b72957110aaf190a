"""Move items from one topic to another, and undo that."""

from collections.abc import Mapping, Sequence

from django.db import transaction
from django.utils import timezone

from items import access, quotas
from items.bulk_insert import fill_column
from items.models import Item
from items.page.models import Act, Batch
from items.page.undoers import not_theirs
from items.topics.models import Topic
from studies import audit
from studies.access import roles_of
from studies.errors import Refused
from studies.models import Role, User


def refile(
    targets: Mapping[int, Topic | None], *, by: User | None, batch: Batch | None = None
) -> None:
    """Give items, by id, their new topics, and note each move in the item's history."""
    Act.objects.bulk_create(_act(item, targets[item.pk], by, batch) for item in _file(targets))


def obstacle(*, act: Act, user: User, roles: frozenset[Role]) -> str:
    """Return why this person cannot undo a move, or "" if they can."""
    if reason := not_theirs(maker=act.by, rule=access.CURATE, user=user, roles=roles):
        return reason
    item, was = act.item, act.keys["from"]
    later = item.acts.filter(kind=Act.Kind.MOVE, pk__gt=act.pk, undone_at=None)
    if item.topic_id != act.keys["to"] or later.exists():
        return f"This can no longer be undone: {item} has since gone to another topic."
    if was and not Topic.objects.filter(pk=was).exists():
        return "This can no longer be undone: its earlier topic has been merged or removed."
    return ""


@transaction.atomic
def undo(*, act: Act, by: User) -> None:
    """Give an item its earlier topic back. Undoing a move again changes nothing."""
    study = act.item.study
    access.READ.require(by, study)
    item = Item.objects.select_for_update().get(pk=act.item_id)
    act = item.acts.get(pk=act.pk)
    if act.is_undone:
        return
    earlier = Topic.objects.select_for_update().filter(pk=act.keys["from"] or 0).first()
    if reason := obstacle(act=act, user=by, roles=roles_of(by, study)):
        raise Refused(reason)
    _file({item.pk: earlier})
    Act.objects.filter(pk=act.pk).update(undone_by=by, undone_at=timezone.now())
    audit.record("item.undone", item, study=study, by=by, undid=act.summary)


def _file(targets: Mapping[int, Topic | None]) -> Sequence[Item]:
    """Store the new topics, keep every quota right, and return the items as they were."""
    found = Item.objects.select_for_update().filter(pk__in=targets).order_by("pk")
    items = list(found.prefetch_related("topic"))
    keys = {pk: topic.pk if topic else None for pk, topic in targets.items()}
    touched = set(keys.values()) | {item.topic_id for item in items}
    locked = Topic.objects.select_for_update().filter(pk__in=touched - {None}).order_by("pk")
    topics: dict[int | None, Topic] = {topic.pk: topic for topic in locked}
    fill_column(Item, "topic_id", keys)
    held = {item.pk: quotas.holds(topics.get(keys[item.pk]), item) for item in items}
    fill_column(Item, "is_held", held)
    for topic in topics.values():
        quotas.refresh(topic)
    return items


def _act(item: Item, to: Topic | None, by: User | None, batch: Batch | None) -> Act:
    start = f" from “{item.topic}”" if item.topic else ""
    return Act(
        item=item,
        kind=Act.Kind.MOVE,
        summary=f"Moved{start} to the topic “{to}”",
        keys={"from": item.topic_id, "to": to and to.pk},
        by=by,
        batch=batch,
    )
